// Package tufolder reads a folder in the format of the TUDataset collection (Morris et al., 2020).
//
// NAME_A.txt lists the edges of all graphs over nodes numbered from 1. Line i of NAME_graph_indicator.txt
// has the graph of node i, and line i of NAME_node_labels.txt, which is optional, its label.
package tufolder

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/text"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Dataset is the paths of the files that are read.
type Dataset struct {
	Edges     source.Input
	Indicator source.Input
	Labels    source.Input // With no path if there is no such file.
}

var fileName = regexp.MustCompile(`(?i)^(.*)_(A|graph_indicator|(?:graph|node|edge)_(?:labels|attributes))\.txt(?:\.\w+)?$`)

// Find returns the data set that files make up, or nil if they are none. NAME_A.txt is a common name for
// a plain edge list, so by itself it counts as a data set only where it is all that a folder holds.
func Find(files []source.Input, inFolder bool) (*Dataset, error) {
	var d Dataset
	var name string
	others, marked := 0, false
	for _, file := range files {
		parts := fileName.FindStringSubmatch(file.Path)
		if parts == nil {
			if !strings.HasPrefix(strings.ToLower(path.Base(file.Path)), "readme") {
				others++
			}
			continue
		}
		switch role := strings.ToLower(parts[2]); role {
		case "a":
			d.Edges = file
		case "graph_indicator":
			d.Indicator, marked = file, true
		case "node_labels":
			d.Labels, marked = file, true
		default:
			marked = true
		}
		if name != "" && name != parts[1] {
			if marked {
				return nil, fault.BadData.Errorf("%s and %s are two TU data sets; give one at a time", name, parts[1])
			}
			others++
		}
		name = parts[1]
	}
	switch {
	case !marked && (name == "" || others > 0 || !inFolder):
		return nil, nil //nolint:nilnil // Other input.
	case d.Edges.Path == "":
		return nil, fault.NoInput.Errorf("%s_A.txt is missing, which has the edges of a TU data set", name)
	case d.Indicator.Path == "":
		return nil, fault.NoInput.Errorf("%s_graph_indicator.txt is missing, which has the graph of each node of a TU data set", name)
	}
	return &d, nil
}

// Nodes returns the id of each node, and that of its graph.
func (d *Dataset) Nodes(ctx context.Context) (nodes, graphs ids.Column, err error) {
	err = eachLine(ctx, d.Indicator.Path, func(line []byte) error {
		graph, err := strconv.ParseInt(string(line), 10, 64)
		if err != nil {
			return fmt.Errorf("%s is not the number of a graph", table.Quote(line))
		}
		nodes.Ints, graphs.Ints = append(nodes.Ints, int64(len(nodes.Ints)+1)), append(graphs.Ints, graph)
		return nil
	})
	if err == nil && nodes.Len() == 0 {
		err = fault.NoInput.Errorf("%s: no nodes were read", d.Indicator.Path)
	}
	return nodes, graphs, err
}

// NodeLabels reads the labels, which the data set must have.
func (d *Dataset) NodeLabels(ctx context.Context) (collection.Labels, error) {
	nodes, _, err := d.Nodes(ctx)
	if err != nil {
		return collection.Labels{}, err
	}
	labels := ids.Strings()
	err = eachLine(ctx, d.Labels.Path, func(line []byte) error {
		labels.AppendString(line)
		return nil
	})
	if err == nil && labels.Len() != nodes.Len() {
		err = fault.BadData.Errorf("%s has %d labels, and %s has %d nodes", d.Labels.Path, labels.Len(), d.Indicator.Path, nodes.Len())
	}
	if err != nil {
		return collection.Labels{}, err
	}
	return collection.NewLabels(ids.Column{}, nodes, labels)
}

// ReadEdges yields the edges in batches, each with its graph as the key. graphs is that of [Dataset.Nodes].
func (d *Dataset) ReadEdges(
	ctx context.Context, graphs ids.Column, maxBadRows int64, yield func(edgetable.Rows) error,
) (bad table.BadRows, err error) {
	options := edgetable.Options{Weight: edgetable.NoWeight, IDType: ids.Int64, MaxBadRows: maxBadRows}
	plan, err := edgetable.NewPlan(ctx, []source.Input{d.Edges}, options)
	if err != nil {
		return bad, err
	}
	var keys []int64
	for _, split := range plan.Splits {
		skipped, err := edgetable.Read(ctx, split, options, func(rows edgetable.Rows) error {
			keys = keys[:0]
			for i, src := range rows.Src.Ints {
				graph, err := d.graphOf(src, rows.Dst.Ints[i], graphs.Ints)
				if err != nil {
					return err
				}
				keys = append(keys, graph)
			}
			rows.Keys = ids.Column{Ints: keys}
			return yield(rows)
		})
		if err == nil {
			err = bad.Add(skipped, maxBadRows)
		}
		if err != nil {
			return bad, err
		}
	}
	return bad, nil
}

func (d *Dataset) graphOf(src, dst int64, graphs []int64) (int64, error) {
	switch {
	case min(src, dst) < 1 || max(src, dst) > int64(len(graphs)):
		return 0, fault.BadData.Errorf("%s has the edge %d, %d, but %s has the nodes from 1 to %d",
			d.Edges.Path, src, dst, d.Indicator.Path, len(graphs))
	case graphs[src-1] != graphs[dst-1]:
		return 0, fault.BadData.Errorf("%s has the edge %d, %d, but %s puts these nodes in the graphs %d and %d",
			d.Edges.Path, src, dst, d.Indicator.Path, graphs[src-1], graphs[dst-1])
	}
	return graphs[src-1], nil
}

// eachLine yields the lines of a file. A line's place is its node, so an empty one may only be at the end.
func eachLine(ctx context.Context, path string, yield func(line []byte) error) error {
	return text.Read(progress.Without(ctx), path, func(f *text.File) error {
		lines, read := bufio.NewScanner(f), int64(0)
		for number := int64(1); lines.Scan(); number++ {
			line := bytes.TrimSpace(lines.Bytes())
			if len(line) == 0 {
				continue
			}
			if read++; read < number {
				return text.ErrorAt(read, "it is empty, and each line must be one node")
			}
			if err := yield(line); err != nil {
				return text.ErrorAt(number, "%w", err)
			}
		}
		return lines.Err()
	})
}
