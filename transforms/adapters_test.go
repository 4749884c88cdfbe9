package transforms_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/node2vec"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

type call struct {
	Minutes        float64
	Caller, Callee int64
}

func init() {
	beam.RegisterType(reflect.TypeFor[call]())
	beam.RegisterFunction(spellRow)
}

func spellRow(id int64, vector []float32) string { return fmt.Sprint(id, vector) }

// rowsOf runs a pipeline that ends in a table, and returns its rows as text.
func rowsOf(t *testing.T, engine runner.Engine, table func(s beam.Scope, dir string) beam.PCollection) (map[string]bool, error) {
	dir := t.TempDir()
	p, s := beam.NewPipelineWithRoot()
	stage.Save(s, beam.ParDo(s, spellRow, vectors.Rows(s, table(s, dir), ids.Int64)), filepath.Join(dir, "rows.json"))
	if err := (runner.Runner{Engine: engine}).Run(t.Context(), p); err != nil {
		return nil, err
	}
	var rows []string
	must(t, storage.ReadJSON(t.Context(), filepath.Join(dir, "rows.json"), &rows))
	set := map[string]bool{}
	for _, row := range rows {
		set[row] = true
	}
	return set, nil
}

func embedCalls(calls []call, weight string) func(beam.Scope, string) beam.PCollection {
	return func(s beam.Scope, dir string) beam.PCollection {
		options := edgetable.Options{Src: "caller", Dst: "callee", Weight: weight}
		shards := edges.Collect(s, beam.CreateList(s, calls), edges.Params{Options: options, Dir: dir})
		return node2vec.Embed(s, shards, node2vec.Defaults(dir))
	}
}

func TestAPCollectionOfEdgesGivesTheJobsVectors(t *testing.T) {
	const nodes = 60
	job := pipelines.Job{Inputs: []string{ringFiles(t, nodes)}, Output: filepath.Join(t.TempDir(), "out")}
	_, err := pipelines.Embed(t.Context(), job, pipelines.Edges{}, pipelines.DefaultEmbedding())
	must(t, err)
	want, err := rowsOf(t, runner.Prism, func(s beam.Scope, _ string) beam.PCollection {
		return vectors.Open(s, filepath.Join(job.Output, "embeddings"))
	})
	must(t, err)

	var calls []call
	for i := range int64(nodes) {
		calls = append(calls, call{1, i, (i + 1) % nodes}, call{1, i, 7 * i % nodes})
	}
	for _, engine := range []runner.Engine{runner.Direct, runner.Prism} {
		got, err := rowsOf(t, engine, embedCalls(calls, ""))
		if must(t, err); len(got) != nodes || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the %d rows differ from the job's", engine, len(got))
		}
	}
}

func TestABadEdgeInAPCollectionIsBadData(t *testing.T) {
	if _, err := rowsOf(t, runner.Direct, embedCalls([]call{{-1, 1, 2}}, "minutes")); fault.KindOf(err) != fault.BadData {
		t.Errorf("the error is %v", err)
	}
}

func TestADeclaredDirectionReachesTheGraph(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ring.mtx")
	must(t, os.WriteFile(path, []byte("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 1\n"), 0o666))
	for _, outside := range []bool{false, true} {
		dir := t.TempDir()
		p, s := beam.NewPipelineWithRoot()
		shards := edges.ReadPaths(s, beam.Create(s, path), edges.Params{Dir: dir})
		stage.Save(s, adjacency.Build(s, shards, adjacency.Params{Building: edges.Building{Dir: dir, Outside: outside}}), dir+"/graph.json")
		must(t, runner.Runner{}.Run(t.Context(), p))
		var built []adjacency.Graph
		if must(t, storage.ReadJSON(t.Context(), dir+"/graph.json", &built)); !built[0].Directed || built[0].Edges != 2 {
			t.Errorf("the graph has %+v", built[0].Facts)
		}
	}
}

func TestAnUnfinishedTableIsNotOpened(t *testing.T) {
	job := pipelines.Job{Inputs: []string{ringFiles(t, 9)}, Output: filepath.Join(t.TempDir(), "out")}
	_, err := pipelines.Embed(t.Context(), job, pipelines.Edges{}, pipelines.DefaultEmbedding())
	must(t, errors.Join(err, os.Remove(filepath.Join(job.Output, "_SUCCESS"))))
	_, err = rowsOf(t, runner.Direct, func(s beam.Scope, _ string) beam.PCollection { return vectors.Open(s, job.Output+"/embeddings") })
	if fault.KindOf(err) != fault.NoInput {
		t.Errorf("the error is %v", err)
	}
}
