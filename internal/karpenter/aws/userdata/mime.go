package userdata

import (
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
)

const nodeConfigType = "application/node.eks.aws"

type part struct{ mediaType, content string }

func isMIME(content string) bool {
	start := strings.TrimSpace(content)
	return strings.HasPrefix(start, "MIME-Version:") || strings.HasPrefix(start, "Content-Type:")
}

// What a broken archive lacks.
const (
	wantHeaders  = "headers that start on the first line, and a blank line after them"
	wantType     = "a header Content-Type: multipart/mixed with a boundary"
	wantParts    = "a blank line after each part's headers"
	wantBoundary = "a last line that is the boundary with -- before and after it"
)

// readArchive reads a MIME archive with the same parsers as the provider.
func readArchive(content string) ([]part, []Problem) {
	broken := func(expected string) []Problem { return []Problem{{Flaw: BrokenMIME, Expected: expected}} }
	message, err := mail.ReadMessage(strings.NewReader(content))
	if err != nil || len(message.Header) == 0 {
		return nil, broken(wantHeaders)
	}
	mediaType, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if err != nil || !strings.HasPrefix(mediaType, "multipart/") || parameters["boundary"] == "" {
		return nil, broken(wantType)
	}
	reader := multipart.NewReader(message.Body, parameters["boundary"])
	var parts []part
	for {
		next, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, broken(wantParts)
		}
		body, err := io.ReadAll(next)
		if err != nil {
			return nil, broken(wantBoundary)
		}
		partType, _, _ := mime.ParseMediaType(next.Header.Get("Content-Type"))
		parts = append(parts, part{partType, string(body)})
	}
	// An archive that is empty on purpose has its closing boundary.
	if len(parts) == 0 && !strings.Contains(content, "--"+parameters["boundary"]+"--") {
		return nil, []Problem{{Flaw: NoParts}}
	}
	return parts, nil
}
