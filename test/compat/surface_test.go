//go:build compat

package compat

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "write testdata/surface.txt from the built programs, for a new release")

// TestSurface checks that every name which the last release showed, in its docs or in the help that they refer to, is still there.
func TestSurface(t *testing.T) {
	offered := slices.Concat(commandsAndFlags(t), serverFlags(t), ruleNames(t), formats(t), jsonKeys(t), routesAndMetrics(t))
	slices.Sort(offered)
	offered = slices.Compact(offered)
	if *record {
		must(t, os.WriteFile("testdata/surface.txt", []byte(strings.Join(offered, "\n")+"\n"), 0o600))
	}
	for _, lost := range lostFrom(offered, read(t, "surface.txt")) {
		t.Errorf("the last release had this, and it is gone: %s", lost)
	}
}

func TestARemovedFlagIsNoticed(t *testing.T) {
	const removed = "flag plumbline check --strict"
	help := plumbline(t, "check", "--help").stdout
	released := strings.Join(flagsIn("plumbline check", help), "\n")
	edited := regexp.MustCompile(`(?m)^ +--strict .*$`).ReplaceAllString(help, "")
	lost := lostFrom(flagsIn("plumbline check", edited), []byte(released))
	if !slices.Equal(lost, []string{removed}) {
		t.Errorf("reported as lost: %q, want %q", lost, removed)
	}
}

func lostFrom(offered []string, released []byte) (lost []string) {
	for line := range strings.Lines(string(released)) {
		name := strings.TrimSpace(line)
		if !slices.Contains(offered, name) {
			lost = append(lost, name)
		}
	}
	return lost
}

// captured returns the first group of each match, after the prefix.
func captured(prefix, pattern, text string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, prefix+match[1])
	}
	return names
}

func flagsIn(command, help string) []string {
	prefix := "flag " + command + " "
	return slices.Concat(captured(prefix, `(?m)^ +(?:-\w, )?(--[\w-]+)`, help), captured(prefix, `(?m)^ +(-\w), --`, help))
}

func commandsAndFlags(t *testing.T) []string {
	names := flagsIn("plumbline", plumbline(t, "--help").stdout)
	for _, command := range captured("", `(?m)^(\w+)\t`, plumbline(t, "__complete", "").stdout) {
		names = append(names, "command plumbline "+command)
		names = append(names, flagsIn("plumbline "+command, plumbline(t, command, "--help").stdout)...)
	}
	return names
}

func serverFlags(t *testing.T) []string {
	return captured("flag webhook --", `(?m)^  -([\w-]+)`, run(t, built(t, "webhook"), "--help").stderr)
}

func ruleNames(t *testing.T) []string {
	return captured("rule ", `(?m)^([a-z][a-z-]+)`, plumbline(t, "__complete", "rules", "").stdout)
}

func formats(t *testing.T) (names []string) {
	for _, command := range []string{"check", "diff", "preflight"} {
		completions := plumbline(t, "__complete", command, "-o", "").stdout
		names = append(names, captured("format "+command+" ", `(?m)^([a-z]+)`, completions)...)
	}
	return names
}

func jsonKeys(t *testing.T) (keys []string) {
	for _, args := range [][]string{
		{"check", "--release", "aws/1.14.1", "faults.yaml"},
		{"preflight", "--from", "aws/1.14.1", "--to", "aws/1.8.6", "strippable.yaml"},
	} {
		var report any
		must(t, json.Unmarshal([]byte(plumbline(t, append(args, "-o", "json")...).stdout), &report))
		keys = append(keys, leaves("json "+args[0]+" ", report)...)
	}
	return keys
}

// leaves lists the path and the type of each plain value in decoded JSON.
func leaves(path string, value any) (found []string) {
	switch typed := value.(type) {
	case map[string]any:
		for key, child := range typed {
			found = append(found, leaves(path+"."+key, child)...)
		}
	case []any:
		for _, child := range typed {
			found = append(found, leaves(path+"[]", child)...)
		}
	default:
		found = []string{fmt.Sprintf("%s %T", path, value)}
	}
	return found
}
