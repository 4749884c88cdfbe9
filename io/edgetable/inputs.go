package edgetable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
)

// Own is the [Options] that one input has for itself.
type Own struct {
	Src      string `json:"src,omitempty"`
	Dst      string `json:"dst,omitempty"`
	Weight   string `json:"weight,omitempty"`
	Relation string `json:"relation,omitempty"`
	Graph    string `json:"graph,omitempty"`
	SrcType  string `json:"src_type,omitempty"`
	DstType  string `json:"dst_type,omitempty"`

	Format string         `json:"format,omitempty"`
	Header table.Presence `json:"header,omitempty"`
	source.Selection
}

// Own returns the part of o that an input can have for itself.
func (o Options) Own() Own {
	return Own{o.Src, o.Dst, o.Weight, o.Relation, o.Graph, o.SrcType, o.DstType, o.Format, o.Header, o.Selection}
}

// own returns the options of input i, which take what they leave open from o. Both sets of conditions hold.
func (o Options) own(i int) Options {
	own := o.Inputs[i]
	o.Src, o.Dst, o.Weight = cmp.Or(own.Src, o.Src), cmp.Or(own.Dst, o.Dst), cmp.Or(own.Weight, o.Weight)
	o.Relation, o.Graph = cmp.Or(own.Relation, o.Relation), cmp.Or(own.Graph, o.Graph)
	o.SrcType, o.DstType = cmp.Or(own.SrcType, o.SrcType), cmp.Or(own.DstType, o.DstType)
	o.Format, o.Header, o.Snapshot = cmp.Or(own.Format, o.Format), cmp.Or(own.Header, o.Header), cmp.Or(own.Snapshot, o.Snapshot)
	o.Where, o.Inputs = slices.Concat(o.Where, own.Where), nil
	return o
}

func (o Options) validateInputs() error {
	for i := range o.Inputs {
		if err := o.own(i).Validate(); err != nil {
			return fmt.Errorf("input %d: %w", i+1, err)
		}
		if (o.own(i).SrcType == "") != (o.own(0).SrcType == "") {
			return errors.New("either every input has node types or none has")
		}
	}
	return nil
}

// Find is [source.Find] for the paths that the options are for. Where each has its own, a file may be found for several.
func (o Options) Find(ctx context.Context, paths []string, except ...string) (all []source.Input, err error) {
	if o.Inputs == nil {
		return source.Find(ctx, paths, except...)
	}
	if len(paths) != len(o.Inputs) {
		return nil, fault.Usage.Errorf("%d inputs have options of their own, and there are %d", len(o.Inputs), len(paths))
	}
	for i, path := range paths {
		found, err := source.Find(ctx, []string{path}, except...)
		if err != nil {
			return nil, err
		}
		for _, input := range found {
			input.Group = i
			all = append(all, input)
		}
	}
	return all, nil
}

// planEach joins the plans of inputs that have options of their own.
func planEach(ctx context.Context, inputs []source.Input, options Options) (*Plan, error) {
	all := new(Plan)
	for i := range options.Inputs {
		own := options.own(i)
		plan, err := NewPlan(ctx, slices.DeleteFunc(slices.Clone(inputs), func(in source.Input) bool { return in.Group != i }), own)
		if err != nil {
			return nil, err
		}
		for _, split := range plan.Splits {
			split.Number, split.NodeTypes = len(all.Splits), split.nodeTypes(own)
			if all.Splits = append(all.Splits, split); (split.NodeTypes[0] == "") != (all.Splits[0].NodeTypes[0] == "") {
				return nil, fault.BadData.Errorf("only one of %s and %s has node types; give them for every input", all.Splits[0].Path, split.Path)
			}
		}
		all.Inputs, all.Notices = append(all.Inputs, plan.Inputs...), append(all.Notices, plan.Notices...)
		if i > 0 && plan.Directed != all.Directed {
			return nil, fault.BadData.Errorf("only one of %s and %s declares directed edges; --directed=false reads both as undirected", all.Splits[0].Path, plan.Splits[0].Path)
		}
		all.Directed = plan.Directed
	}
	return all, nil
}
