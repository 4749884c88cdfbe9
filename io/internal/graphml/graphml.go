// Package graphml reads GraphML, as NetworkX, Gephi, igraph, yEd and TinkerPop write it.
package graphml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/walkbeam/walkbeam/io/internal/document"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format reads a file of one graph. The nodes and edges of graphs nested in it count as its own.
var Format table.Format = document.Parser(parse)

var opening = regexp.MustCompile(`^\s*<(\?xml\s|!--|!DOCTYPE\s|(\w+:)?graphml[\s>]|gexf[\s>])`)

// Matches reports whether a file that starts so is XML, of which GraphML is the one kind that is read.
func Matches(start []byte) bool { return opening.Match(start) }

type parser struct {
	visit    document.Visitor
	decoder  *xml.Decoder
	open     []element
	graphs   int // At the top.
	names    map[string][]byte
	defaults []document.Attribute
	value    []byte // The text of the innermost element.
}

// element is one whose end has not come yet.
type element struct {
	name     string
	key      []byte         // Of <key> and <data>, the attribute's name.
	directed table.Presence // Of the innermost <graph>.
	edge     *document.Edge
}

func parse(f *text.File, visit document.Visitor) error {
	limited := &io.LimitedReader{R: f}
	p := &parser{visit: visit, decoder: xml.NewDecoder(limited), names: map[string][]byte{}, open: []element{{}}}
	p.decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") { // Its byte-order mark has been heeded.
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	for {
		limited.N = text.MaxLineBytes
		token, err := p.decoder.Token()
		if limited.N == 0 || len(p.value) > text.MaxLineBytes {
			return text.ErrorAt(p.line(), "a tag or its text is %w", text.ErrTooLong)
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return text.ErrorAt(int64(syntax.Line), "not well-formed XML: %s", syntax.Msg)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = p.start(token)
		case xml.EndElement:
			err = p.end()
		case xml.CharData:
			if p.open[len(p.open)-1].key != nil {
				p.value = append(p.value, token...)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (p *parser) line() int64 {
	line, _ := p.decoder.InputPos()
	return int64(line)
}

func (p *parser) start(tag xml.StartElement) (err error) {
	if len(p.open) > text.MaxDepth {
		return text.ErrorAt(p.line(), "%w", text.ErrTooDeep)
	}
	attribute := func(name string) string {
		for _, a := range tag.Attr {
			if a.Name.Local == name {
				return a.Value
			}
		}
		return ""
	}
	parent := p.open[len(p.open)-1]
	e := element{name: tag.Name.Local, directed: parent.directed}
	switch place := [2]string{parent.name, e.name}; place {
	case [2]string{"graphml", "key"}:
		if owner := attribute("for"); owner == "edge" || owner == "all" || owner == "" {
			if attribute("yfiles.type") == "" { // That is how yEd draws an edge.
				e.key = []byte(cmp.Or(attribute("attr.name"), attribute("id")))
			}
			p.names[attribute("id")] = e.key
		}
	case [2]string{"key", "default"}:
		e.key = parent.key
	case [2]string{"graphml", "graph"}, [2]string{"node", "graph"}, [2]string{"edge", "graph"}:
		if parent.name == "graphml" {
			if p.graphs++; p.graphs > 1 {
				return text.ErrorAt(p.line(), "a second graph; give each graph a file of its own")
			}
		}
		e.directed, err = p.direction(attribute("edgedefault"), parent.directed)
	case [2]string{"graph", "node"}:
		err = p.visit.Node(p.line(), []byte(attribute("id")), nil)
	case [2]string{"graph", "edge"}:
		e.edge = &document.Edge{Line: p.line(), Src: []byte(attribute("source")), Dst: []byte(attribute("target"))}
		e.edge.Attributes = append(e.edge.Attributes, p.defaults...)
		e.edge.Directed, err = p.direction(attribute("directed"), parent.directed)
	case [2]string{"edge", "data"}:
		var declared bool
		if e.key, declared = p.names[attribute("key")]; !declared {
			e.key = []byte(attribute("key"))
		}
	case [2]string{"graph", "hyperedge"}, [2]string{"graph", "locator"}:
		return text.ErrorAt(p.line(), "<%s> is not supported", e.name)
	case [2]string{"", "graphml"}:
	default:
		if parent.name == "" {
			return text.ErrorAt(p.line(), "the XML starts with <%s>, and only GraphML is read", e.name)
		}
		e.name = "other" // Nothing inside it is part of the graph.
	}
	p.open, p.value = append(p.open, e), p.value[:0]
	return err
}

func (p *parser) direction(word string, inherited table.Presence) (table.Presence, error) {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "":
		return inherited, nil
	case "directed", "true", "1":
		return table.Yes, nil
	case "undirected", "false", "0":
		return table.No, nil
	}
	return "", text.ErrorAt(p.line(), "%s is not a direction", table.Quote([]byte(word)))
}

func (p *parser) end() error {
	e, parent := p.open[len(p.open)-1], p.open[len(p.open)-2]
	p.open = p.open[:len(p.open)-1]
	if e.edge != nil {
		return p.visit.Edge(e.edge)
	}
	if value := bytes.TrimSpace(p.value); len(e.key) > 0 && len(value) > 0 {
		switch attribute := (document.Attribute{Name: e.key, Value: bytes.Clone(value)}); e.name {
		case "default":
			p.defaults = append(p.defaults, attribute)
		case "data":
			parent.edge.Attributes = append(parent.edge.Attributes, attribute)
		}
	}
	return nil
}
