package terraform

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
)

// The limits that docs/repositories.md states.
const (
	// maxTime is for all the modules of a repository together.
	maxTime = 30 * time.Second
	maxFile = 1 << 20
	maxPlan = 256 << 20
	// maxValue and maxElements bound one value, maxMemory all that one rendering builds.
	maxValue    = 4 << 20
	maxElements = 5000
	maxMemory   = 128 << 20
	// maxOutput bounds the objects that are kept from all renderings.
	maxOutput = 64 << 20
	maxSteps  = 2_000_000
	maxDepth  = 500
	// maxExponent keeps a number such as 1e999999999 from being written out.
	maxExponent = 1024
	// valueOverhead is about what cty spends on a value besides its text.
	valueOverhead = 32
)

// limitError ends the reading of a block. It is raised as a panic, since it can arise at any depth of any expression.
type limitError string

func (e limitError) Error() string { return string(e) }

// step counts one unit of work.
func (r *run) step() {
	r.steps++
	if r.steps > maxSteps {
		panic(limitError(fmt.Sprintf("it takes more than %d million steps", maxSteps/1_000_000)))
	}
	if r.ctx.Err() != nil {
		panic(errTime)
	}
}

var errTime = limitError(fmt.Sprintf("reading Terraform takes more than %.0f seconds", maxTime.Seconds()))

// descend guards the stack. The caller runs what it returns on the way back.
func (r *run) descend() (ascend func()) {
	r.step()
	r.depth++
	if r.depth > maxDepth {
		panic(limitError(fmt.Sprintf("it nests more than %d levels deep", maxDepth)))
	}
	return func() { r.depth-- }
}

// built counts a new value against the limits, and returns it.
func (r *run) built(value cty.Value) cty.Value {
	r.memory += sizeOf(value)
	if r.memory > maxMemory {
		panic(limitError(fmt.Sprintf("it builds more than %d MiB of values", maxMemory>>20)))
	}
	return value
}

func sizeOf(value cty.Value) int {
	text, _ := asText(value)
	size := valueOverhead + len(text)
	if !value.IsNull() && value.Type() == cty.Number {
		exponent := value.AsBigFloat().MantExp(nil)
		if max(exponent, -exponent) > maxExponent {
			panic(limitError("a number in it has hundreds of digits"))
		}
	}
	if isCollection(value) {
		requireFew(value.LengthInt())
		for key, element := range value.Elements() {
			keyText, _ := asText(key)
			size += len(keyText) + sizeOf(element)
			requireSmall(size)
		}
	}
	requireSmall(size)
	return size
}

func requireSmall(bytes int) {
	if bytes > maxValue {
		panic(limitError(fmt.Sprintf("a value in it is larger than %d MiB", maxValue>>20)))
	}
}

func requireFew(elements int) {
	if elements > maxElements {
		panic(limitError(fmt.Sprintf("a collection in it has more than %d elements", maxElements)))
	}
}

var (
	formatVerb   = regexp.MustCompile(`%[^a-zA-Z%]*`)
	formatNumber = regexp.MustCompile(`\d+`)
)

// requireSmallResult stops the functions that can make much of little, before they do.
func requireSmallResult(name string, args []cty.Value) {
	if len(args) < 2 {
		return
	}
	first, _ := asText(args[0])
	second, _ := asText(args[1])
	switch name {
	case "setproduct":
		product := 1
		for _, arg := range args {
			if isCollection(arg) {
				product *= arg.LengthInt()
				requireFew(product)
			}
		}
		requireSmall(product * sizeOf(cty.TupleVal(args)) / max(longest(args), 1))
	case "indent":
		spaces, _ := asCount(args[0])
		requireSmall(spaces)
		requireSmall(spaces * strings.Count(second, "\n"))
	case "join":
		requireSmall(len(first) * longest(args) * len(args))
	case "replace":
		matches := strings.Count(first, second)
		if isRegexReplace(name, args) {
			matches = len(first) + 1
		}
		replacement, _ := asText(args[len(args)-1])
		requireSmall(matches * len(replacement))
	case "split", "regexall":
		requireSmall(max(strings.Count(second, first), strings.Count(first, "(")*len(second)) * valueOverhead)
	case "format", "formatlist":
		requireSmallFormat(first, args[1:])
	}
}

func requireSmallFormat(format string, args []cty.Value) {
	size := len(format)
	argument := sizeOf(cty.TupleVal(args)) / max(longest(args), 1)
	for _, verb := range formatVerb.FindAllString(format, -1) {
		for _, digits := range formatNumber.FindAllString(verb, -1) {
			width, _ := strconv.Atoi(digits) // too many digits give the largest int
			size += min(width, maxValue)
		}
		size += argument
		requireSmall(size * max(longest(args), 1))
	}
}

// longest returns the most elements that any of the values has.
func longest(values []cty.Value) int {
	most := 0
	for _, value := range values {
		if isCollection(value) {
			most = max(most, value.LengthInt())
		}
	}
	return most
}
