package terraform

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// config is the blocks of one folder.
type config struct {
	folder string
	// blocks is by address: var.region, data.template_file.pool, kubectl_manifest.pool, module.pools, output.name.
	blocks map[string]*block
	// ordered has the same blocks as they are written.
	ordered []*block
	locals  hclsyntax.Attributes
	// moves are the moved and the removed blocks.
	moves []*block
	// overridden are the arguments whose place an override file takes.
	overridden []span
	// texts holds each file, by its name in the repository.
	texts map[string]string
}

func newConfig(folder string) *config {
	return &config{folder: folder, blocks: map[string]*block{}, locals: hclsyntax.Attributes{}, texts: map[string]string{}}
}

// block is a variable, output, module call, data source or resource.
type block struct {
	*hclsyntax.Block
	address string
}

func (b *block) is(blockType, firstLabel string) bool {
	return b.Type == blockType && b.Labels[0] == firstLabel
}

// argument returns nil for one that is not set.
func (b *block) argument(name string) hclsyntax.Expression {
	attribute := b.Body.Attributes[name]
	if attribute == nil {
		return nil
	}
	return attribute.Expr
}

func (b *block) isRepeated() bool {
	return b.argument("count") != nil || b.argument("for_each") != nil
}

func (c *config) source(node hclsyntax.Node) string {
	at := node.Range()
	return c.texts[at.Filename][at.Start.Byte:at.End.Byte]
}

// add takes in a file's blocks. A file that does not parse adds nothing, so what it defines is unknown.
func (c *config) add(name, text string) {
	body, problem := parseFile(name, text)
	if problem != nil {
		return
	}
	c.texts[name] = text
	for _, written := range body.Blocks {
		if written.Type == "locals" {
			maps.Copy(c.locals, written.Body.Attributes)
		}
		if written.Type == "moved" || written.Type == "removed" {
			c.moves = append(c.moves, &block{Block: written})
		}
		address := addressOf(written)
		earlier := c.blocks[address]
		switch {
		case address == "":
		case earlier != nil && isOverride(name):
			for name := range written.Body.Attributes {
				if replaced := earlier.Body.Attributes[name]; replaced != nil {
					c.overridden = append(c.overridden, spanOf(replaced.Range()))
				}
			}
			maps.Copy(earlier.Body.Attributes, written.Body.Attributes)
		default:
			c.blocks[address] = &block{Block: written, address: address}
			c.ordered = append(c.ordered, c.blocks[address])
		}
	}
}

func addressOf(b *hclsyntax.Block) string {
	labels := strings.Join(b.Labels, ".")
	switch {
	case b.Type == "resource" && len(b.Labels) == 2:
		return labels
	case b.Type == "variable" && len(b.Labels) == 1:
		return "var." + labels
	case b.Type == "data" && len(b.Labels) == 2, (b.Type == "module" || b.Type == "output") && len(b.Labels) == 1:
		return b.Type + "." + labels
	default:
		return ""
	}
}

// isOverride reports whether Terraform merges the file's blocks into those of the other files.
func isOverride(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// parseProblem is why a file was not parsed.
type parseProblem struct {
	line      int
	reason    string
	pastLimit bool
}

func parseFile(name, text string) (*hclsyntax.Body, *parseProblem) {
	problem := pastParserLimits(text, hclsyntax.LexConfig)
	if problem != nil {
		return nil, problem
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos)
	body, isNative := file.Body.(*hclsyntax.Body)
	if isNative && !diagnostics.HasErrors() {
		return body, nil
	}
	problem = &parseProblem{line: 1, reason: diagnostics[0].Summary}
	if diagnostics[0].Subject != nil {
		problem.line = diagnostics[0].Subject.Start.Line
	}
	return nil, problem
}

// parseTemplate returns nil for text that is no valid template.
func parseTemplate(name, text string) hclsyntax.Expression {
	if pastParserLimits(text, hclsyntax.LexTemplate) != nil {
		return nil
	}
	template, diagnostics := hclsyntax.ParseTemplate([]byte(text), name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil
	}
	return template
}

// maxNesting is far below what overflows the stack of HCL's parser, which has no limit of its own.
const maxNesting = 10_000

func pastParserLimits(text string, lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)) *parseProblem {
	if len(text) > maxFile {
		return &parseProblem{line: 1, reason: fmt.Sprintf("it is larger than %d MiB", maxFile>>20), pastLimit: true}
	}
	if len(text) <= maxNesting {
		return nil
	}
	tokens, _ := lex([]byte(text), "", hcl.InitialPos) // the parser reports what is wrong
	brackets := 0
	// Operators and directives nest with no bracket to close them, so all of them count.
	operators := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			brackets++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			brackets = max(brackets-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenTemplateControl:
			operators++
		default:
		}
		if brackets+operators > maxNesting {
			return &parseProblem{line: token.Range.Start.Line, reason: "it is nested too deeply", pastLimit: true}
		}
	}
	return nil
}
