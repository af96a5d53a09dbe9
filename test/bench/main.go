// Command bench measures the built programs beside their floors, and prints a Markdown table. It reads /proc, so it needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"
)

// part is a group of rows that share their setup.
type part struct {
	name    string
	measure func(dir string)
}

var parts = []part{
	{"reviews", measureReviews},
	{"burst", measureBurst},
	{"sync", measureSync},
	{"jobs", measureJobs},
	{"replicas", measureReplicas},
	{"check", measureCheck},
	{"repository", measureRepository},
	{"growth", measureGrowth},
	{"preflight", measurePreflight},
}

var rounds = flag.Int("rounds", 5, "how many interleaved rounds each median is taken over")

func main() {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	only := flag.String("only", "", "measure only this `part`: "+strings.Join(names, ", "))
	flag.Parse()
	if *only != "" && !slices.Contains(names, *only) {
		log.Fatalf("there is no part %q: use one of %s", *only, strings.Join(names, ", "))
	}
	dir := must(os.MkdirTemp("", "plumbline-bench-"))
	defer os.RemoveAll(dir)
	fmt.Println("| What | Measured | Against | Ratio |\n|---|---|---|---|")
	var durations []string
	for _, p := range parts {
		if *only == "" || *only == p.name {
			started := time.Now()
			p.measure(must(os.MkdirTemp(dir, p.name)))
			durations = append(durations, fmt.Sprint(p.name, " ", time.Since(started).Round(time.Second)))
		}
	}
	fmt.Println("\nThe parts took:", strings.Join(durations, ", "))
}

func check(err error) {
	if err != nil {
		panic(err) // so that the deferred stops run
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// samples are the CPU times of the rounds.
type samples []time.Duration

func (s samples) median() time.Duration { return slices.Sorted(slices.Values(s))[len(s)/2] }

func (s samples) String() string {
	median := s.median()
	if median < 10*time.Millisecond {
		return fmt.Sprint(median.Microseconds(), " µs")
	}
	return fmt.Sprint(median.Milliseconds(), " ms")
}

// interleave lets two measurements take turns, so that a change in the machine's load hits both.
func interleave(measured, against func() time.Duration) (ours, theirs samples) {
	for range *rounds {
		theirs = append(theirs, against())
		ours = append(ours, measured())
	}
	return ours, theirs
}

func printRatio(what string, ours, theirs samples) {
	fmt.Printf("| %s | %s | %s | %.2f |\n", what, ours, theirs, ours.median().Seconds()/theirs.median().Seconds())
}

func printFigure(what, figure string) { fmt.Printf("| %s | %s | | |\n", what, figure) }

func printMemory(what string, mebibytes float64) {
	printFigure(what, fmt.Sprintf("%.0f MiB", mebibytes))
}
