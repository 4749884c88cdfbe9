package use

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/model/cluster"
	"github.com/walkbeam/walkbeam/model/graph"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/nearest"
)

// MaxClusters is the most clusters that may be asked for.
const MaxClusters = 10_000

// ClusterParams configures [Table.Cluster].
type ClusterParams struct {
	K     int    `json:"k"`     // How many clusters. Required.
	Among string `json:"among"` // The node type to cluster; by default all rows.
	Seed  uint64 `json:"seed"`
	Edges Edges  `json:"-"` // If it has paths, the summary has the clusters' modularity in this graph.
}

// Cluster groups the rows by k-means on their directions, in the columns id, cluster and distance. Clusters
// are numbered from 1, the largest first. A zero vector is in none.
func (e *Table) Cluster(ctx context.Context, c ClusterParams) (*Answer, error) {
	rows, err := e.nonZero(c.Among)
	if err = cmp.Or(between("k", c.K, 1, MaxClusters), err); err != nil {
		return nil, err
	}
	groups, err := cluster.KMeans(ctx, e.Matrix, rows, c.K, c.Seed)
	if err != nil {
		return nil, err
	}
	if len(groups.Sizes) < c.K {
		progress.Notice(ctx, "the vectors make only %d clusters", len(groups.Sizes))
	}
	answer := &Answer{Name: output.Clusters, source: e, command: "cluster", settings: c, Overview: e.overview(rows, groups)}
	answer.Summary = map[string]any{"sizes": groups.Sizes, "rows_clustered": len(rows)}
	if len(c.Edges.Paths) > 0 {
		g, rowOf, err := e.graph(ctx, c.Edges)
		if err != nil {
			return nil, err
		}
		answer.Summary["modularity"] = e.modularity(g.Graph, rowOf, rows, groups)
	}
	answer.Parts = inBatches(matrix.Every(len(rows)), partRows, func(batch []int32) (resulttable.Table, error) {
		from, to := batch[0], batch[len(batch)-1]+1
		numbers := resulttable.Ints("cluster", groups.Clusters[from:to])
		for i := range numbers.Ints {
			numbers.Ints[i]++
		}
		distances := resulttable.Floats("distance", groups.Distances[from:to])
		return append(resulttable.Nodes("id", e.IDs, rows[from:to]), numbers, distances), nil
	})
	return answer, nil
}

// modularity is that of the groups of rows, in a graph whose node v has the row rowOf[v].
func (e *Table) modularity(g *graph.Graph, rowOf, rows []int32, groups cluster.Assignment) float64 {
	byRow, byNode := slices.Repeat([]int32{ids.Absent}, e.Matrix.Rows()), slices.Clone(rowOf)
	for i, row := range rows {
		byRow[row] = groups.Clusters[i]
	}
	for v, row := range rowOf {
		if row != ids.Absent {
			byNode[v] = byRow[row]
		}
	}
	return cluster.Modularity(g, byNode, len(groups.Sizes))
}

// overview gives each cluster's size and its most central members.
func (e *Table) overview(rows []int32, groups cluster.Assignment) resulttable.Table {
	const shown = 5
	central := make([][]int, len(groups.Sizes))
	for i, number := range groups.Clusters {
		members := central[number]
		at, _ := slices.BinarySearchFunc(members, i, func(a, b int) int {
			return cmp.Or(cmp.Compare(groups.Distances[a], groups.Distances[b]), a-b)
		})
		if at < shown {
			central[number] = slices.Insert(members, at, i)[:min(len(members)+1, shown)]
		}
	}
	var lists []string
	for _, members := range central {
		var names []string
		for _, i := range members {
			names = append(names, resulttable.Printable(e.IDs.Text(int(rows[i]))))
		}
		lists = append(lists, strings.Join(names, ", "))
	}
	return resulttable.Table{
		resulttable.Ints("cluster", matrix.Every(len(central) + 1)[1:]), resulttable.Ints("size", groups.Sizes),
		{Name: "nearest the centre", Column: ids.Strings(lists...)},
	}
}

// OutlierParams configures [Table.Outliers]. Start from [DefaultOutlierParams].
type OutlierParams struct {
	K         int    `json:"k"`         // How many rows to give; zero gives all.
	Neighbors int    `json:"neighbors"` // A group of fewer rows than this, however tight, is odd as a whole.
	Among     string `json:"among"`     // The node type to judge; by default all rows.
	Seed      uint64 `json:"seed"`
}

// DefaultOutlierParams returns the settings that the command has by default.
func DefaultOutlierParams() OutlierParams { return OutlierParams{K: 10, Neighbors: 20, Seed: 1} }

// mostReferences bounds the rows that neighbours are sought among, so that time grows only with the table.
// A sample ranks outliers about as well (Sugiyama and Borgwardt, NIPS 2013).
const mostReferences = 20_000

// Outliers gives the rows that are least like any others, the oddest first, in the columns id, rank and
// score. The score is the mean cosine distance to a row's nearest others. Zero vectors are left out.
func (e *Table) Outliers(ctx context.Context, o OutlierParams) (*Answer, error) {
	rows, err := e.nonZero(o.Among)
	if err = cmp.Or(atLeast("k", o.K, 0), between("neighbors", o.Neighbors, 1, mostReferences), err); err != nil {
		return nil, err
	}
	progress.Begin(ctx, "Searching", int64(len(rows)), "rows")
	scores, err := nearest.New(e.Matrix, matrix.Sample(rows, mostReferences, o.Seed), matrix.Dot).Remoteness(ctx, rows, o.Neighbors)
	if err != nil {
		return nil, err
	}
	odd := make([]nearest.Hit, len(rows))
	for i, row := range rows {
		odd[i] = nearest.Hit{Row: row, Score: scores[i]}
	}
	slices.SortFunc(odd, func(a, b nearest.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Row, b.Row)) })
	summary := map[string]any{"median_score": float64(odd[len(odd)/2].Score)}
	if o.K > 0 {
		odd = odd[:min(o.K, len(odd))]
	}
	parts := e.ranked("id", odd).Whole()
	return &Answer{Name: output.Outliers, Parts: parts, Summary: summary, source: e, command: "outliers", settings: o}, nil
}
