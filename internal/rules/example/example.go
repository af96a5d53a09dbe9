// Package example writes the small manifests that document the rules. The tests run each of them.
package example

import "strings"

// Example is an input that a rule reports, and the same input repaired.
type Example struct {
	// Command and RepairedCommand are the arguments of plumbline that come before the file. For "apply", the last object in
	// the input is applied to a cluster that has the others. For "diff", the input is the new side and Before the old.
	Command, RepairedCommand string
	Failing, Repaired        string
	Before                   string
	// Config is the plumbline.yaml that the example needs, if any.
	Config string
}

// Replacing is checked with plumbline check, and repaired by replacing the last wrong with right.
func Replacing(wrong, right string, objects ...string) Example {
	failing := stream(objects)
	at := strings.LastIndex(failing, wrong)
	return Example{Command: "check", RepairedCommand: "check", Failing: failing, Repaired: failing[:at] + right + failing[at+len(wrong):]}
}

// Under is the same Example for another command.
func (e Example) Under(command string) Example {
	e.Command = command
	e.RepairedCommand = command
	return e
}

// Configured is the same Example under a configuration.
func (e Example) Configured(config string) Example {
	e.Config = config + "\n"
	return e
}

// Rerunning is repaired by running another command on the same input.
func Rerunning(wrong, right string, objects ...string) Example {
	input := stream(objects)
	return Example{Command: wrong, RepairedCommand: right, Failing: input, Repaired: input}
}

// Changing is checked with plumbline diff. The change replaces the last was with becomes, and the repair is to put repaired there.
func Changing(was, becomes, repaired string, before ...string) Example {
	return Example{
		Command: "diff", RepairedCommand: "diff", Before: stream(before),
		Failing:  Replacing(was, becomes, before...).Repaired,
		Repaired: Replacing(was, repaired, before...).Repaired,
	}
}

func stream(objects []string) string { return strings.Join(objects, "---\n") }
