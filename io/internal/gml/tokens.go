package gml

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"

	"github.com/walkbeam/walkbeam/io/internal/text"
)

type kind byte

const (
	word kind = iota // A key or a number.
	quoted
	opens
	closes
)

type token struct {
	kind kind
	text []byte // Valid until the next token.
}

type tokens struct {
	from     *bufio.Reader
	line     int64
	previous byte
	text     []byte
}

func newTokens(r io.Reader) *tokens { return &tokens{from: bufio.NewReaderSize(r, 1<<16), line: 1} }

func (t *tokens) read() (byte, error) {
	c, err := t.from.ReadByte()
	if c == '\r' || c == '\n' && t.previous != '\r' {
		t.line++
	}
	t.previous = c
	return c, err
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// next returns [io.EOF] only between tokens.
func (t *tokens) next() (token, error) {
	c, err := t.read()
	for inComment := false; err == nil && (inComment || isSpace(c) || c == '#'); c, err = t.read() {
		inComment = c == '#' || inComment && c != '\n' && c != '\r'
	}
	if err != nil {
		return token{}, err
	}
	switch t.text = append(t.text[:0], c); c {
	case '[':
		return token{opens, t.text}, nil
	case ']':
		return token{closes, t.text}, nil
	case '"':
		return t.readString()
	}
	for len(t.text) <= text.MaxLineBytes {
		ahead, err := t.from.Peek(1)
		if errors.Is(err, io.EOF) || err == nil && (isSpace(ahead[0]) || ahead[0] == '[' || ahead[0] == ']' || ahead[0] == '"') {
			return token{word, t.text}, nil
		} else if err != nil {
			return token{}, err
		}
		c, _ = t.read()
		t.text = append(t.text, c)
	}
	return token{}, text.ErrorAt(t.line, "a word is %w", text.ErrTooLong)
}

// entity needs its semicolon, which HTML does not, so that the labels "A&M" and "?a&copy=1" stay as they are.
var entity = regexp.MustCompile(`&#?\w+;`)

func (t *tokens) readString() (token, error) {
	start := t.line
	for t.text = t.text[:0]; len(t.text) <= text.MaxLineBytes; {
		switch c, err := t.read(); {
		case errors.Is(err, io.EOF):
			return token{}, text.ErrorAt(start, "a quote is never closed")
		case err != nil:
			return token{}, err
		case c != '"':
			t.text = append(t.text, c)
		case bytes.IndexByte(t.text, '&') < 0:
			return token{quoted, t.text}, nil
		default:
			unescape := func(name []byte) []byte { return []byte(html.UnescapeString(string(name))) }
			return token{quoted, entity.ReplaceAllFunc(t.text, unescape)}, nil
		}
	}
	return token{}, text.ErrorAt(start, "a string is %w", text.ErrTooLong)
}
