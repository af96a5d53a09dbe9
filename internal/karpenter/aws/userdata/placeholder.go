package userdata

import (
	"regexp"
	"strings"
)

var (
	// reference matches ${NAME}, $NAME and $(NAME). In lower case, the last is a shell command.
	reference = regexp.MustCompile(`\$(?:\{(\w*)|([A-Za-z_]\w*)|\(([A-Z_][A-Z\d_]*)\))`)
	// assignment does not match NAME=${NAME}, which passes a placeholder on.
	assignment = regexp.MustCompile(`(?m)^\s*(?:export +|local +)?(\w+)=["']?(?:[^$"']|\$\()`)
	// blank matches what sed or a reader is to fill in, such as <MAX_PODS> or __MAX_PODS__. <<EOF> is a here-document.
	blank = regexp.MustCompile(`(?:^|[^<])<[A-Z][A-Z\d_-]+>|\b__[A-Z][A-Z\d_]+__\b`)
	// shellCommand matches a line that starts as one, which no header, boundary or TOML setting does.
	shellCommand = regexp.MustCompile(`(?m)^[ \t]*(?:[\w/.]+[\w-]* +[^=\s]|[A-Z_]+=).*$`)
)

// hasPlaceholder reports whether envsubst, Terraform or a Go template may fill something in. A variable that the script
// itself sets is none.
func hasPlaceholder(content string) bool {
	if strings.Contains(content, "{{") || strings.Contains(content, "%{") || blank.MatchString(content) {
		return true
	}
	assigned := map[string]bool{}
	for _, match := range assignment.FindAllStringSubmatch(content, -1) {
		assigned[match[1]] = true
	}
	for _, match := range reference.FindAllStringSubmatch(content, -1) {
		name := strings.Join(match[1:], "")
		if !assigned[name] {
			return true
		}
	}
	return false
}

// mayChangeForm reports whether a placeholder may yet make the text valid TOML or MIME. One among the arguments of a
// script's command cannot, and most scripts have such a variable, if only $HOME.
func mayChangeForm(content string) bool {
	if strings.Contains(content, "#!") {
		content = shellCommand.ReplaceAllString(content, "")
	}
	return hasPlaceholder(content)
}
