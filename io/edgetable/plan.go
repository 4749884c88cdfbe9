package edgetable

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// Split is a part of a file, with all that a worker needs to read its edges.
type Split struct {
	Number   int // Among the splits of a plan.
	Path     string
	Format   string
	Hints    table.Hints
	Part     table.Part
	Query    source.Query // Its columns are the source, the destination, the weight if Weighted, and perhaps the key.
	Names    []string     // Of those columns, for messages.
	Weighted bool
	Declared Declared
	Directed bool // That of its [Plan].

	NodeTypes [2]string `json:",omitzero"` // Of the two ends, where its input has options of its own.
}

// Input is a file or a table, and how it is read.
type Input struct {
	storage.Entry
	Format   string  `json:"format"`
	Snapshot string  `json:"snapshot,omitempty"` // Of a table.
	Files    int     `json:"files,omitempty"`    // How many of a table's are read.
	Columns  Columns `json:"columns,omitzero"`
}

// TableInput returns the input that stands for all files of a table.
func TableInput(t *source.Table) Input {
	return Input{Entry: t.Entry, Format: string(t.Kind), Snapshot: t.Snapshot, Files: t.Files}
}

// Plan is how a set of files is read.
type Plan struct {
	Inputs  []Input
	Splits  []Split
	Notices []string // What was decided for the user, each said once.

	// Directed says that a file declares its edges directed, and the options let it. The graph then is.
	Directed bool
}

// NewPlan looks at the start or the footer of each file that [Options.Find] found.
func NewPlan(ctx context.Context, inputs []source.Input, options Options) (*Plan, error) {
	if err := options.Validate(); err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	if options.Inputs != nil {
		return planEach(ctx, inputs, options)
	}
	set, err := source.Open(ctx, inputs, options.Selection, options.Src, options.Dst, options.Weight, options.Relation, options.Graph)
	if err != nil {
		return nil, err
	}
	files := set.Files
	p := &planner{Plan: Plan{Notices: set.Notices}, options: options, files: files, said: map[string]bool{}}
	p.layouts, p.views, p.viewErrors = make([]table.Layout, len(files)), make([]*source.View, len(files)), make([]error, len(files))
	for _, file := range files {
		p.Inputs = append(p.Inputs, Input{Entry: file.Entry, Format: options.Format})
	}
	if err := parallel.For(ctx, len(files), func(_, i int) error { return p.describe(ctx, i) }); err != nil {
		return nil, err
	}
	if err := p.settleHeaders(ctx); err != nil {
		return nil, err
	}
	if err := p.heedDeclarations(); err != nil {
		return nil, err
	}
	for i := range files {
		if err := p.add(i); err != nil {
			return nil, err
		}
	}
	if len(p.Splits) == 0 {
		if len(options.Where) > 0 {
			return nil, fault.NoInput.Errorf("%s: %w: no rows pass --where", files[0].Origin(), ErrNoEdges)
		}
		return nil, fault.NoInput.Errorf("%s: %w", files[0].Origin(), ErrNoEdges)
	}
	p.Inputs = p.listInputs(set.Tables)
	return &p.Plan, nil
}

// listInputs puts each table in place of its files.
func (p *planner) listInputs(tables []*source.Table) (inputs []Input) {
	columns := map[*source.Table]Columns{}
	for i, file := range p.files {
		if file.Table == nil {
			inputs = append(inputs, p.Inputs[i])
		} else if p.Inputs[i].Columns.Src != nil {
			columns[file.Table] = p.Inputs[i].Columns
		}
	}
	for _, t := range tables {
		inputs = append(inputs, TableInput(t))
		inputs[len(inputs)-1].Columns = columns[t]
	}
	return inputs
}

// ErrNoEdges reports input with no rows.
var ErrNoEdges = errors.New("no edges were read")

type planner struct {
	Plan
	options Options

	// For each file.
	files      []source.File
	layouts    []table.Layout
	views      []*source.View
	viewErrors []error // They wait, since a header in doubt is the likelier cause of a missing column.

	said  map[string]bool
	first *Input   // The first with rows.
	named *Columns // Of the first with a header.
}

func (p *planner) describe(ctx context.Context, i int) (err error) {
	input := &p.Inputs[i]
	if p.files[i].Table != nil {
		input.Format = "parquet"
	} else if input.Format == "" {
		if input.Format, err = detectFormat(ctx, input.Path); err != nil {
			return err
		}
	}
	if input.Bytes > 0 || input.Format == "parquet" && (len(p.Inputs) > 1 || p.files[i].Table != nil) {
		if p.layouts[i], err = formats[input.Format].Describe(ctx, input.Path, p.options.hints()); err != nil {
			return err
		}
	}
	p.views[i], p.viewErrors[i] = p.files[i].View(p.layouts[i])
	p.layouts[i].Fields, p.layouts[i].Select = nil, nil // The view has what is needed of them, in less memory.
	return nil
}

// add chooses the columns of file i, and makes its splits.
func (p *planner) add(i int) (err error) {
	if p.viewErrors[i] != nil || len(p.views[i].Parts) == 0 {
		return p.viewErrors[i]
	}
	input, layout := &p.Inputs[i], p.views[i].Layout
	layout.Header = p.layouts[i].Header
	var notices []string
	if input.Columns, notices, err = chooseColumns(input.Path, layout, p.options, p.named); err != nil {
		return err
	}
	if p.named == nil && layout.Header == table.Yes {
		p.named = &input.Columns
	}
	if p.first == nil {
		p.first = input
	}
	if err := cmp.Or(checkAlike(p.first, input), checkAlike(input, p.first)); err != nil {
		return err
	}
	for _, notice := range append(layout.Notices, notices...) {
		if !p.said[notice] {
			p.said[notice], p.Notices = true, append(p.Notices, p.files[i].Origin()+": "+notice)
		}
	}

	split := Split{Path: input.Path, Format: input.Format, Hints: p.options.hints(), Weighted: input.Columns.Weight != nil, Directed: p.Directed}
	var columns []int
	split.Declared = p.declared(layout)
	for _, choice := range []*Choice{input.Columns.Src, input.Columns.Dst, input.Columns.Weight, input.Columns.Key} {
		if choice != nil {
			columns, split.Names = append(columns, choice.Index), append(split.Names, choice.Name)
		}
	}
	split.Query = p.views[i].Query(columns...)
	for _, split.Part = range layout.Parts {
		split.Number = len(p.Splits)
		p.Splits = append(p.Splits, split)
	}
	return nil
}

// checkAlike reports a column that only the first of two files has.
func checkAlike(with, without *Input) error {
	switch has, lacks := with.Columns, without.Columns; {
	case has.Weight != nil && lacks.Weight == nil:
		return fault.BadData.Errorf("%s: no column %q, which %s has for the weight; --weight none reads both without weights",
			without.Path, has.Weight.Name, with.Path)
	case has.Key != nil && lacks.Key == nil:
		return fault.BadData.Errorf("%s: no column %q, which %s has", without.Path, has.Key.Name, with.Path)
	}
	return nil
}

// settleHeaders takes a first row of words for data if one of its ids recurs in another row, in
// any file. Otherwise there is no telling, and either guess would give a wrong graph in silence.
func (p *planner) settleHeaders(ctx context.Context) error {
	doubted := map[string][]int{} // The files whose first row has an id.
	open, columns := 0, []int{0, 1}
	if p.options.Shape == Triples && !slices.ContainsFunc(p.layouts, func(l table.Layout) bool { return len(l.FirstRow) == 2 }) {
		columns = []int{0, 1, 2}
	}
	for i, layout := range p.layouts {
		if layout.Header == table.Unknown && len(layout.FirstRow) > 0 {
			open++
			for _, id := range layout.FirstRow[:min(len(columns), len(layout.FirstRow))] {
				doubted[id] = append(doubted[id], i)
			}
		}
	}
	settled := errors.New("settled")
	for i := 0; i < len(p.layouts) && open > 0; i++ {
		input := p.Inputs[i]
		if len(p.layouts[i].FirstRow) == 0 {
			continue
		}
		err := formats[input.Format].Scan(ctx, input.Path, p.options.hints(), table.Part{}, columns, func(b *table.Batch) error {
			for row := range b.Rows {
				var texts []string
				var files []int
				for i := range columns {
					texts = append(texts, b.Columns[i].Text(row))
					files = append(files, doubted[texts[i]]...)
				}
				for _, k := range files {
					if l := &p.layouts[k]; l.Header == table.Unknown && !slices.Equal(texts, l.FirstRow[:min(len(columns), len(l.FirstRow))]) {
						l.Header, open = table.No, open-1
					}
				}
			}
			if open == 0 {
				return settled
			}
			return nil
		})
		if err != nil && !errors.Is(err, settled) {
			return err
		}
	}
	for i, layout := range p.layouts {
		if layout.Header == table.Unknown && len(layout.FirstRow) > 0 {
			return fault.BadData.Errorf("%s: cannot tell whether the first row, which starts %s, is a header; pass --header or --no-header",
				p.Inputs[i].Path, table.Quote([]byte(layout.FirstRow[0])))
		}
	}
	return nil
}
