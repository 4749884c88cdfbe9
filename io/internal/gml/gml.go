// Package gml reads the Graph Modelling Language (Himsolt, "GML: A portable Graph File Format").
package gml

import (
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/walkbeam/walkbeam/io/internal/document"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format reads a file of one graph. If each node has a label of its own, the labels are the ids.
var Format table.Format = document.Parser(parse)

var opening = regexp.MustCompile(`(?i)^\s*(#[^\r\n]*[\r\n]\s*|(creator|version)\s+("[^"]*"|\S+)\s+)*graph\s*\[(\s|$)`)

// Matches reports whether a file that starts so is GML.
func Matches(start []byte) bool { return opening.Match(start) }

type parser struct {
	*tokens
	visit document.Visitor

	// The values in the current node or edge.
	values []document.Attribute
	arena  []byte
}

func parse(f *text.File, visit document.Visitor) error {
	p, graphs := &parser{tokens: newTokens(f), visit: visit}, 0
	visit.Direction(table.No)
	return p.list(0, func(key []byte, value token) error {
		if !is(key, "graph") || value.kind != opens {
			return p.skip(value, 1)
		}
		if graphs++; graphs > 1 {
			return text.ErrorAt(p.line, "a second graph; give each graph a file of its own")
		}
		return p.list(1, p.inGraph)
	})
}

func is(key []byte, name string) bool {
	return len(key) == len(name) && bytes.EqualFold(key, []byte(name))
}

// list calls do for each key and value up to the closing bracket or, at depth zero, the end of the file.
// For a value that opens a list, do must read that list.
func (p *parser) list(depth int, do func(key []byte, value token) error) error {
	if depth > text.MaxDepth {
		return text.ErrorAt(p.line, "%w", text.ErrTooDeep)
	}
	var memory [32]byte
	for {
		t, err := p.next()
		switch {
		case errors.Is(err, io.EOF) && depth == 0, err == nil && t.kind == closes && depth > 0:
			return nil
		case err != nil:
			return cutShort(err)
		case t.kind != word || !isKey(t.text):
			return text.ErrorAt(p.line, "found %s where GML has a key", table.Quote(t.text))
		}
		key := append(memory[:0], t.text...)
		if t, err = p.next(); err != nil {
			return cutShort(err)
		} else if t.kind == closes {
			return text.ErrorAt(p.line, "%s has no value", table.Quote(key))
		}
		if err := do(key, t); err != nil {
			return err
		}
	}
}

func isKey(word []byte) bool { return word[0] >= 'A' }

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (p *parser) skip(value token, depth int) error {
	if value.kind != opens {
		return nil
	}
	return p.list(depth, func(_ []byte, value token) error { return p.skip(value, depth+1) })
}

func (p *parser) inGraph(key []byte, value token) error {
	const depth = 2
	if is(key, "directed") && value.kind != opens {
		directed, err := p.direction(value.text)
		p.visit.Direction(directed)
		return err
	}
	isNode, line := is(key, "node"), p.line
	if value.kind != opens || !isNode && !is(key, "edge") {
		return p.skip(value, depth)
	}
	p.values, p.arena = p.values[:0], p.arena[:0]
	err := p.list(depth, func(key []byte, value token) error {
		if len(p.arena) > text.MaxLineBytes {
			return text.ErrorAt(line, "a node or an edge is %w", text.ErrTooLong)
		} else if value.kind != opens {
			p.values = append(p.values, document.Attribute{Name: p.keep(key), Value: p.keep(value.text)})
		}
		return p.skip(value, depth+1)
	})
	if err != nil {
		return err
	}
	if isNode {
		id, label := p.take("id"), p.take("label")
		if len(label) == 0 {
			label = p.take("name") // As igraph writes it.
		}
		return p.visit.Node(line, id, label)
	}
	e := document.Edge{Line: line, Src: p.take("source"), Dst: p.take("target")}
	if own := p.take("directed"); own != nil {
		if e.Directed, err = p.direction(own); err != nil {
			return err
		}
	}
	p.take("id")
	e.Attributes = p.values
	return p.visit.Edge(&e)
}

func (p *parser) keep(value []byte) []byte {
	p.arena = append(p.arena, value...)
	return p.arena[len(p.arena)-len(value):]
}

// take removes a value from those of the current node or edge.
func (p *parser) take(name string) []byte {
	for i, value := range p.values {
		if is(value.Name, name) {
			p.values = append(p.values[:i], p.values[i+1:]...)
			return value.Value
		}
	}
	return nil
}

func (p *parser) direction(value []byte) (table.Presence, error) {
	switch {
	case is(value, "1"), is(value, "true"):
		return table.Yes, nil
	case is(value, "0"), is(value, "false"):
		return table.No, nil
	}
	return "", text.ErrorAt(p.line, "directed must be 0 or 1, not %s", table.Quote(value))
}
