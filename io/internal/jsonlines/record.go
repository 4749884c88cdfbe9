package jsonlines

import (
	"errors"
	"fmt"
	"strings"

	"github.com/parquet-go/jsonlite"

	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

var (
	errSyntax = errors.New("not one whole JSON object or array")
	errMixed  = errors.New("objects and arrays are mixed")
)

// record is the top level of one line. What is nested in it is only checked for balance.
type record struct {
	isObject bool
	members  []member
	failure  error // The first.
	tokens   jsonlite.Tokenizer
}

type member struct {
	key   string
	value string // As JSON, or only the first bracket of a nested value.
}

func (r *record) header() table.Presence {
	if r.isObject {
		return table.Yes
	}
	return table.No
}

// next returns an empty token at the end of the line.
func (r *record) next() string {
	token, _ := r.tokens.Next()
	return token
}

func (r *record) parse(line string) error {
	r.tokens, r.members = *jsonlite.Tokenize(strings.TrimPrefix(line, "\ufeff")), r.members[:0]
	err := r.parseMembers()
	if r.failure == nil {
		r.failure = err
	}
	return err
}

func (r *record) parseMembers() (err error) {
	opening, closing := r.next(), "]"
	if r.isObject = opening == "{"; r.isObject {
		closing = "}"
	} else if opening != "[" {
		return errSyntax
	}
	for token := r.next(); token != closing; {
		var m member
		if r.isObject {
			if m.key, err = jsonlite.Unquote(token); err != nil || r.next() != ":" {
				return errSyntax
			}
			token = r.next()
		}
		if m.value = token; token == "" || strings.ContainsAny(token[:1], ",:]}") {
			return errSyntax
		} else if err := r.skipNested(token); err != nil {
			return err
		}
		r.members = append(r.members, m)
		if token = r.next(); token == "," {
			token = r.next()
		} else if token != closing {
			return errSyntax
		}
	}
	if r.next() != "" {
		return errSyntax
	}
	return nil
}

func (r *record) skipNested(token string) error {
	for depth := 1; ; token = r.next() {
		switch token {
		case "":
			return errSyntax
		case "{", "[":
			if depth++; depth > text.MaxDepth {
				return text.ErrTooDeep
			}
		case "}", "]":
			depth--
		}
		if depth == 1 {
			return nil
		}
	}
}

func typeOf(value string) string {
	switch {
	case value[0] == '"':
		return "string"
	case value[0] == '{' || value[0] == '[':
		return "nested"
	case value == "null":
		return "null"
	case value == "true" || value == "false":
		return "boolean"
	}
	return "number"
}

// appendPlain adds the text of a string or a number. The NaN that Python writes is neither.
func appendPlain(plain []byte, value string) ([]byte, error) {
	if value[0] == '"' {
		if plain, err := jsonlite.AppendUnquote(plain, value); err == nil {
			return plain, nil
		}
	} else if jsonlite.Valid(value) {
		return append(plain, value...), nil
	}
	return plain, fmt.Errorf("%s is not a JSON string or number", table.Quote([]byte(value)))
}
