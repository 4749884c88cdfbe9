package edgegraph

import (
	"context"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/triples"
)

// BuildTriples is [Build] for rows that were read in the shape of triples. Entities and relations are
// numbered apart, and a row repeats another only if all three of its columns do.
func BuildTriples(ctx context.Context, rows Rows) (g stagefile.Triples, facts output.Facts, err error) {
	progress.Begin(ctx, "Building the graph", 0, "")
	keys := rows.keys()
	for i, chunk := range rows.Chunks {
		if keys[i].Len() != chunk.Len() {
			return g, facts, errNoRelations(rows.Source)
		}
	}
	var ends, relations [][]int32
	if g.Entities, ends, err = numberEnds(ctx, rows); err != nil {
		return g, facts, err
	}
	if g.Relations, relations, err = number(ctx, keys); err != nil {
		return g, facts, err
	}
	lists, good := make([][]triples.Triple, len(keys)), int64(0)
	for i := range lists {
		lists[i], good = triples.Zip(ends[2*i], relations[i], ends[2*i+1]), good+int64(len(relations[i]))
	}
	g.List, err = triples.Distinct(ctx, lists...)
	return g, factsOfTriples(g, good, rows.Bad.Count), err
}

func errNoRelations(source string) error {
	return fault.Usage.Errorf("%s: the rows were read with no relations", source)
}

func factsOfTriples(g stagefile.Triples, good, bad int64) output.Facts {
	used := int64(len(g.List))
	return output.Facts{
		Nodes: int64(g.Entities.Len()), Edges: used, Relations: int64(g.Relations.Len()), Directed: true, IDType: g.Entities.IDType(),
		Rows: output.Rows{Read: good + bad, Used: used, Repeats: good - used, Bad: bad},
	}
}
