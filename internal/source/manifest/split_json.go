package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

// errStopped says that the caller wants no more.
var errStopped = errors.New("stopped")

// jsonSplitter reads a stream of objects, each field by field, so that a list's items pass through one at a time.
type jsonSplitter struct {
	reader  *reader
	lines   *lineCounter
	decoder *json.Decoder
}

func (r *reader) splitJSON() bool {
	lines := &lineCounter{from: r.buffer, line: 1}
	s := jsonSplitter{reader: r, lines: lines, decoder: json.NewDecoder(lines)}
	var err error
	for err == nil && s.decoder.More() {
		err = s.readObject()
	}
	switch {
	case errors.Is(err, errStopped):
		return false
	case errors.Is(err, errTooLarge):
		return r.tooLarge(lines.line)
	case err != nil:
		lines.take(s.decoder.InputOffset())
		return r.yield(nil, &SyntaxError{File: r.file, Line: lines.line, Problem: "this is not valid JSON: " + redact.Cause(err), Remedy: "Correct the syntax at or after this line."})
	}
	return true
}

func (s jsonSplitter) readObject() error {
	firstLine := s.lines.line
	start := s.lines.offset
	if _, err := s.decoder.Token(); err != nil {
		return err
	}
	err := s.readMembers(func() error {
		key, err := s.decoder.Token()
		if err != nil {
			return err
		}
		if key == "items" {
			return s.readItems()
		}
		return s.skipValue()
	})
	if err != nil {
		return err
	}
	wasList := s.lines.offset > start
	text := s.lines.take(s.decoder.InputOffset())
	if !wasList && !s.reader.decode(text, firstLine) {
		return errStopped
	}
	return nil
}

// readItems reads the value of "items", which in a JSON Schema is an object and no list.
func (s jsonSplitter) readItems() error {
	opening, err := s.decoder.Token()
	switch opening {
	case json.Delim('['):
		return s.readMembers(s.readItem)
	case json.Delim('{'):
		return s.readMembers(func() error {
			if _, err := s.decoder.Token(); err != nil {
				return err
			}
			return s.skipValue()
		})
	default:
		return err
	}
}

func (s jsonSplitter) readItem() error {
	var item json.RawMessage
	if err := s.decoder.Decode(&item); err != nil {
		return err
	}
	s.lines.take(s.decoder.InputOffset())
	if !s.reader.decode(item, s.lines.line-bytes.Count(item, []byte("\n"))) {
		return errStopped
	}
	return nil
}

// readMembers reads to the end of the open object or array.
func (s jsonSplitter) readMembers(readOne func() error) error {
	for s.decoder.More() {
		if err := readOne(); err != nil {
			return err
		}
	}
	_, err := s.decoder.Token()
	return err
}

func (s jsonSplitter) skipValue() error { return s.decoder.Decode(new(json.RawMessage)) }

var errTooLarge = errors.New("document too large")

// lineCounter holds what a decoder has read until it is taken, and counts the lines of what was.
type lineCounter struct {
	from   io.Reader
	held   []byte
	offset int64
	line   int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if len(c.held) > maxDocument {
		return 0, errTooLarge
	}
	n, err := c.from.Read(p)
	c.held = append(c.held, p[:n]...)
	return n, err
}

func (c *lineCounter) take(upTo int64) []byte {
	taken := c.held[:upTo-c.offset]
	c.held = c.held[len(taken):]
	c.offset = upTo
	c.line += bytes.Count(taken, []byte("\n"))
	return taken
}
