// Package pajek reads Pajek's networks: vertices, and arcs and edges as pairs, lists or a matrix.
package pajek

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/internal/document"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/table"
)

// Format reads a file of one network. If each vertex has a label of its own, the labels are the ids.
var Format table.Format = document.Parser(parse)

var opening = regexp.MustCompile(`(?i)^\*(vertices\s+\d|network(\s|$))`)

// Matches reports whether a file that starts so is Pajek's.
func Matches(start []byte) bool { return opening.Match(text.FirstLine(start, "%#")) }

type parser struct {
	visit     document.Visitor
	line      int64
	section   string
	vertices  int
	firstMode int          // In a two-mode network, how many of the vertices are of the first kind.
	listed    map[int]bool // The vertices that have a line.
	cells     int          // Read from the current matrix.
	edge      document.Edge
	ends      [2][]byte
}

func parse(f *text.File, visit document.Visitor) error {
	p, splitter := &parser{visit: visit}, text.Splitter{Separator: text.Blanks}
	err := f.Lines(func(line []byte, number int64) error {
		if p.line = number; text.IsMarked(line) {
			return nil
		}
		if err := splitter.SplitLine(line); err != nil {
			return err
		}
		if line[0] == '*' {
			return p.begin(splitter.Fields)
		}
		return p.read(splitter.Fields)
	})
	if err != nil {
		return err
	}
	return p.endSection()
}

const aside = "aside" // The section of a partition or a vector in a project file, which has a *Vertices line too.

func (p *parser) begin(fields [][]byte) error {
	if err := p.endSection(); err != nil {
		return err
	}
	name, _, _ := strings.Cut(strings.ToLower(string(fields[0])), ":")
	switch name {
	case "*network":
		p.section = ""
	case "*partition", "*vector", "*permutation", "*cluster":
		p.section = aside
	case "*vertices":
		if p.section != aside {
			p.section = name
			return p.beginVertices(fields[1:])
		}
	case "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix":
		if p.section, p.cells = name, 0; p.listed == nil {
			return text.ErrorAt(p.line, "%s comes before *Vertices", fields[0])
		}
	default:
		return text.ErrorAt(p.line, "the section %s is not supported", table.Quote(fields[0]))
	}
	return nil
}

func (p *parser) beginVertices(counts [][]byte) (err error) {
	if p.listed != nil {
		return text.ErrorAt(p.line, "a second network; give each network a file of its own")
	}
	p.listed = map[int]bool{}
	if len(counts) > 0 {
		p.vertices, err = strconv.Atoi(string(counts[0]))
	}
	if len(counts) == 0 || err != nil || p.vertices < 0 {
		return text.ErrorAt(p.line, "*Vertices must be followed by their number")
	}
	if len(counts) > 1 {
		p.firstMode, _ = p.vertex(counts[1])
	}
	return nil
}

func (p *parser) endSection() error {
	switch p.section {
	case "*vertices":
		if p.vertices-len(p.listed) > text.MaxBareNodes {
			return text.ErrorAt(p.line, "more than the limit of %d vertices have no line", text.MaxBareNodes)
		}
		if p.listed[0] { // Some writers count from zero.
			p.vertices--
		}
		for v := 1; v <= p.vertices; v++ {
			if !p.listed[v] {
				if err := p.visit.Node(p.line, strconv.AppendInt(p.ends[0][:0], int64(v), 10), nil); err != nil {
					return err
				}
			}
		}
	case "*matrix":
		if rows, columns := p.shape(); p.cells != rows*columns {
			return text.ErrorAt(p.line, "the matrix has %d values, and needs %d", p.cells, rows*columns)
		}
	}
	return nil
}

func (p *parser) shape() (rows, columns int) {
	if p.firstMode > 0 {
		return p.firstMode, p.vertices - p.firstMode
	}
	return p.vertices, p.vertices
}

func (p *parser) vertex(field []byte) (int, error) {
	v, err := strconv.Atoi(string(field))
	if err != nil || v < 0 || v > p.vertices && !p.listed[v] || v == 0 && p.section != "*vertices" && !p.listed[0] {
		return 0, fmt.Errorf("%s is not the number of one of the %d vertices", table.Quote(field), p.vertices)
	}
	return v, nil
}

func (p *parser) read(fields [][]byte) (err error) {
	var leading [3][]byte
	copy(leading[:], fields)
	first, second, third := leading[0], leading[1], leading[2]
	switch p.section {
	case "*vertices":
		v, err := p.vertex(first)
		if err != nil {
			return text.ErrorAt(p.line, "%w", err)
		}
		p.listed[v] = true
		return p.visit.Node(p.line, strconv.AppendInt(p.ends[0][:0], int64(v), 10), second)
	case "*arcs", "*edges":
		if len(third) > 0 && !bytes.ContainsAny(third[:1], "0123456789+-.") && len(fields) > 3 {
			third = nil // It names a way to draw the line, and its value follows.
		}
		return p.pair(first, second, third)
	case "*arcslist", "*edgeslist":
		for i := 1; i < len(fields) && err == nil; i++ {
			err = p.pair(first, fields[i], nil)
		}
	case "*matrix":
		for i := 0; i < len(fields) && err == nil; i++ {
			err = p.cell(fields[i])
		}
	case "":
		return text.ErrorAt(p.line, "found %s where Pajek has *Vertices", table.Quote(first))
	}
	return err
}

func (p *parser) pair(src, dst, weight []byte) error {
	from, err := p.vertex(src)
	to := 0
	if err == nil {
		to, err = p.vertex(dst)
	}
	return p.emit(from, to, weight, strings.HasPrefix(p.section, "*arcs"), err)
}

func (p *parser) cell(value []byte) error {
	rows, columns := p.shape()
	if p.cells++; p.cells > rows*columns {
		return p.endSection()
	}
	if weight, err := strconv.ParseFloat(string(value), 64); err == nil && weight == 0 {
		return nil
	}
	return p.emit((p.cells-1)/columns+1, p.firstMode+(p.cells-1)%columns+1, value, p.firstMode == 0, nil)
}

var weightName = []byte("weight")

func (p *parser) emit(src, dst int, weight []byte, directed bool, fault error) error {
	for i, v := range [2]int{src, dst} {
		p.ends[i] = strconv.AppendInt(p.ends[i][:0], int64(v), 10)
	}
	e := &p.edge
	*e = document.Edge{Line: p.line, Src: p.ends[0], Dst: p.ends[1], Directed: table.No, Attributes: e.Attributes[:0]}
	if directed {
		e.Directed = table.Yes
	}
	if len(weight) > 0 {
		e.Attributes = append(e.Attributes, document.Attribute{Name: weightName, Value: weight})
	}
	if fault != nil {
		e.Fault = fault.Error()
	}
	return p.visit.Edge(e)
}
