package edgetable

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/table"
)

// The usual names, as pairs that belong together.
var (
	srcNames = []string{"src", "source", "from", "head"}
	dstNames = []string{"dst", "target", "to", "tail"}
)

const (
	weightName   = "weight"
	relationName = "relation"
	graphName    = "graph"
	absent       = -1
)

// Choice is the column that plays a role.
type Choice struct {
	Index int    `json:"-"`
	Name  string `json:"name"` // Its position from 1, in a file with no header.
	Why   string `json:"why"`
}

// Columns is the columns that are read from a file.
type Columns struct {
	Src    *Choice `json:"src"`
	Dst    *Choice `json:"dst"`
	Weight *Choice `json:"weight"`        // Nil for none.
	Key    *Choice `json:"key,omitempty"` // The relation or the graph. Nil for none.
}

func (o Options) hints() table.Hints {
	hints := table.Hints{Header: o.Header, SrcNames: srcNames, DstNames: dstNames}
	if _, err := strconv.Atoi(o.Src); err != nil && o.Src != "" {
		hints.SrcNames = append([]string{o.Src}, srcNames...)
	}
	if _, err := strconv.Atoi(o.Dst); err != nil && o.Dst != "" {
		hints.DstNames = append([]string{o.Dst}, dstNames...)
	}
	return hints
}

// chooser gives out the columns of one file, each at most once.
type chooser struct {
	path   string
	fields []table.Field
	taken  []int
	err    error
}

// chooseColumns gives each role the column that the user named, else the one with its usual name,
// else the one that had it in an earlier file with a header, else the first that is free.
func chooseColumns(path string, layout table.Layout, options Options, earlier *Columns) (Columns, []string, error) {
	c := &chooser{path: path, fields: layout.Fields}
	if len(c.fields) == 1 && c.fields[0].Type == "text" {
		return Columns{}, nil, fault.BadData.Errorf(
			"%s: found one column, and edges need two, separated by commas, tabs, semicolons, bars or spaces", path)
	}
	columns := Columns{Src: c.asked(options.Src, "--src"), Dst: c.asked(options.Dst, "--dst")}
	switch options.Shape {
	case Triples:
		columns.Key, options.Weight = c.named(options.Relation, "--relation", relationName), NoWeight
	case Graphs:
		columns.Key = c.named(options.Graph, "--graph", graphName)
	case Edges:
	}
	if options.Weight != NoWeight {
		columns.Weight = c.named(options.Weight, "--weight", weightName)
	}
	for i := range srcNames {
		if columns.Src == nil && columns.Dst == nil && c.find(srcNames[i]) != absent && c.find(dstNames[i]) != absent {
			columns.Src, columns.Dst = c.usual(srcNames[i]), c.usual(dstNames[i])
		}
	}
	if columns.Src == nil {
		columns.Src = c.usual(srcNames...)
	}
	if columns.Dst == nil {
		columns.Dst = c.usual(dstNames...)
	}
	if earlier == nil || layout.Header != table.Yes {
		earlier = new(Columns)
	}
	if options.Shape == Triples && columns.Key == nil && (columns.Src != nil && columns.Dst != nil && layout.Header == table.Yes || len(c.fields) < 3) {
		c.fail(c.missing("for the relation, which --relation can name"))
	}
	if columns.Src == nil {
		columns.Src = c.fallback(earlier.Src)
	}
	if options.Shape == Triples && columns.Key == nil {
		columns.Key = c.fallback(earlier.Key)
	}
	if columns.Dst == nil {
		columns.Dst = c.fallback(earlier.Dst)
	}
	if c.err != nil {
		return Columns{}, nil, c.err
	}

	var notices []string
	third := 2
	if columns.Key != nil && columns.Key.Index <= third { // The graph's column does not count.
		third++
	}
	if layout.Header != table.Yes && options.Weight == "" && len(c.fields) > third && c.fields[third].Numeric && !slices.Contains(c.taken, third) {
		columns.Weight = c.take(third, "a numeric third column")
		notices = append(notices, fmt.Sprintf("column %d is read as the weight; --weight none turns that off", third+1))
	}
	if ignored := c.names(func(i int) bool { return !slices.Contains(c.taken, i) && !c.isIndex(i) }); ignored != "" {
		notices = append(notices, fmt.Sprintf("edges are read from columns %q and %q; ignored: %s", columns.Src.Name, columns.Dst.Name, ignored))
	}
	return columns, notices, cmp.Or(c.checkIDs(columns.Src), c.checkIDs(columns.Dst), c.checkIDs(columns.Key), c.checkWeight(columns.Weight))
}

func (c *chooser) checkIDs(column *Choice) error {
	if column == nil {
		return nil
	}
	return c.fields[column.Index].CheckIDs(c.path)
}

func (c *chooser) checkWeight(weight *Choice) error {
	if weight == nil {
		return nil
	}
	return c.fields[weight.Index].CheckWeights(c.path)
}

// find returns the column of a name. Letter case only counts where it tells two columns apart.
func (c *chooser) find(name string) int {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		named := func(f table.Field) bool { return same(f.Name, name) }
		if i := slices.IndexFunc(c.fields, named); i != absent {
			if slices.ContainsFunc(c.fields[i+1:], named) {
				c.fail(fault.BadData.Errorf("%s: two columns are named %q; choose one by its position", c.path, name))
			}
			return i
		}
	}
	return absent
}

func (c *chooser) asked(name, flag string) *Choice {
	if name == "" {
		return nil
	}
	i := c.find(name)
	if position, err := strconv.Atoi(name); i == absent && err == nil && position >= 1 && position <= len(c.fields) {
		i = position - 1
	}
	switch {
	case i == absent:
		c.fail(c.missing(fmt.Sprintf("%q, which %s names", name, flag)))
	case slices.Contains(c.taken, i):
		c.fail(fault.Usage.Errorf("%s names column %q, which another flag names too", flag, name))
	}
	return c.take(i, "named by "+flag)
}

func (c *chooser) named(asked, flag, usual string) *Choice {
	if asked != "" {
		return c.asked(asked, flag)
	}
	return c.usual(usual)
}

func (c *chooser) usual(names ...string) *Choice {
	for _, name := range names {
		if i := c.find(name); i != absent && !slices.Contains(c.taken, i) {
			return c.take(i, "its usual name")
		}
	}
	return nil
}

func (c *chooser) fallback(earlier *Choice) *Choice {
	if earlier != nil {
		i := c.find(earlier.Name)
		if i == absent || slices.Contains(c.taken, i) {
			c.fail(c.missing(fmt.Sprintf("%q, which other files have", earlier.Name)))
		}
		return c.take(i, earlier.Why)
	}
	for i := range c.fields {
		if !slices.Contains(c.taken, i) && !c.isIndex(i) {
			return c.take(i, "its position")
		}
	}
	c.fail(c.missing("for each end of an edge"))
	return nil
}

func (c *chooser) isIndex(i int) bool { return IsIndex(c.fields[i], c.fields) }

// IsIndex reports whether a column is one that pandas or R added, or one with no name among others.
func IsIndex(field table.Field, all []table.Field) bool {
	return strings.HasPrefix(field.Name, "__index_level_") || strings.HasPrefix(field.Name, "Unnamed: ") ||
		field.Name == "" && slices.ContainsFunc(all, func(f table.Field) bool { return f.Name != "" })
}

func (c *chooser) take(i int, why string) *Choice {
	if i == absent {
		return nil
	}
	c.taken = append(c.taken, i)
	return &Choice{i, c.name(i), why}
}

func (c *chooser) name(i int) string { return cmp.Or(c.fields[i].Name, strconv.Itoa(i+1)) }

func (c *chooser) names(keep func(i int) bool) string {
	const most = 20
	var names []string
	for i := range c.fields {
		if keep(i) {
			names = append(names, table.Quote([]byte(c.name(i))))
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

func (c *chooser) missing(what string) error {
	return fault.BadData.Errorf("%s: no column %s; the columns are %s", c.path, what, c.names(func(int) bool { return true }))
}

func (c *chooser) fail(err error) { c.err = cmp.Or(c.err, err) }
