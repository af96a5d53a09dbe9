package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/program"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
	"github.com/plumbline-k8s/plumbline/test/agreement"
)

var ruleInAnswer = regexp.MustCompile(`\(plumbline: ([a-z-]+)\)`)

// verdictsIn lists the rules in what kubectl printed, each after its severity.
func verdictsIn(out testenv.Output) (verdicts []string) {
	for line := range strings.Lines(out.Stderr) {
		severity := "error"
		if strings.HasPrefix(line, "Warning: note: ") {
			severity = "note"
		} else if strings.HasPrefix(line, "Warning: ") {
			severity = "warning"
		}
		for _, match := range ruleInAnswer.FindAllStringSubmatch(line, -1) {
			verdicts = append(verdicts, severity+" "+match[1])
		}
	}
	slices.Sort(verdicts)
	return slices.Compact(verdicts)
}

// TestTheWebhookAndDiffAgreeOnAnEdit edits a sound pool, class or overlay, since only the webhook repeats old faults.
func TestTheWebhookAndDiffAgreeOnAnEdit(t *testing.T) {
	cluster := withCart(t)
	overlay := fixture.Overlay("slots", "team In shop", "capacity: {example.com/slot: 4}")
	job := strings.Replace(fixture.RunningPod("job-1", "job", "n1"), "image: ", "resources: {limits: {example.com/slot: 1}}, image: ", 1)
	cluster.admitted(fixture.Stream(overlay, job))
	t.Cleanup(func() { cluster.Kubectl("", "delete", "-n", "shop", "pod/job-1", "--force") })
	cluster.webhook()
	wanted := []string{"refused", "admitted", "warning workload-stranded", "warning nodes-replaced", "NodePool", "EC2NodeClass", "NodeOverlay"}
	agreement.ForSeeds(t, wanted, func(t *testing.T, d agreement.Draw) {
		e := env{t, cluster.Cluster}
		kind := d.OneOf("NodePool", "NodePool", "NodePool", "EC2NodeClass", "NodeOverlay")
		stored, edited := shopPool, d.Pool("web")
		switch kind {
		case "EC2NodeClass":
			stored, edited = fixture.Class, d.Class()
		case "NodeOverlay":
			stored, edited = overlay, d.Overlay("slots")
		}

		answer := e.apply(edited, "--dry-run=server")
		diff := e.plumbline("", "diff", "--cluster", "-o", "json", e.file("old.yaml", fixture.Stream(stored)), e.file("new.yaml", fixture.Stream(edited)))
		var report program.Report
		if err := json.Unmarshal([]byte(diff.Stdout), &report); err != nil {
			t.Fatalf("%v: %s", err, diff)
		}
		var fromDiff []string
		for _, f := range report.Findings {
			fromDiff = append(fromDiff, fmt.Sprint(f.Severity, " ", f.Rule))
		}
		slices.Sort(fromDiff)
		fromWebhook := verdictsIn(answer)
		if answer.Status != diff.Status || !slices.Equal(fromWebhook, slices.Compact(fromDiff)) {
			t.Errorf("of %s\nthe webhook says %q:\n%s\nand diff says %q:\n%s", edited, fromWebhook, answer, fromDiff, diff)
		}

		d.Saw(map[int]string{0: "admitted", 1: "refused"}[answer.Status])
		for _, verdict := range fromWebhook {
			d.Saw(verdict)
			d.Saw(kind)
		}
	})
}
