// Command etl is a user's own Beam pipeline with walkbeam inside: events become edges, edges become
// vectors, and the vectors are joined to each user's purchases as a table of features.
//
//	go run ./examples/etl EVENTS WORK FEATURES
//
// EVENTS has lines such as {"user":"ada","item":"kettle","action":"buy"}.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"path/filepath"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/local"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/edges"
	"github.com/walkbeam/walkbeam/transforms/node2vec"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

func init() {
	beam.RegisterFunction(parseEvent)
	beam.RegisterFunction(toEdge)
	beam.RegisterFunction(toPurchase)
	beam.RegisterFunction(toFeatures)
}

type event struct{ User, Item, Action string }

type edge struct {
	Src, Dst string
	Weight   float64
}

func main() {
	flag.Parse()
	pipelines.Init()
	log.SetOutput(flag.CommandLine.Output())
	if flag.NArg() != 3 {
		log.Fatal("usage: etl EVENTS WORK FEATURES")
	}
	work := flag.Arg(1)
	p, s := beam.NewPipelineWithRoot()
	events := beam.ParDo(s, parseEvent, textio.Read(s, flag.Arg(0)))

	shards := edges.Collect(s, beam.ParDo(s, toEdge, events), edges.Params{
		Options: edgetable.Options{SrcType: "user", DstType: "item"},
		Dir:     filepath.Join(work, "edges"),
	})
	params := node2vec.Defaults(work)
	params.SkipGram.Dim = 16
	embeddings := vectors.Rows(s, node2vec.Embed(s, shards, params), ids.String)

	joined := beam.CoGroupByKey(s, beam.ParDo(s, toPurchase, events), embeddings)
	textio.Write(s, flag.Arg(2), beam.ParDo(s, toFeatures, joined))

	if err := new(runner.Runner).Run(context.Background(), p); err != nil {
		log.Fatal(err)
	}
}

func parseEvent(line string) (e event, err error) {
	err = json.Unmarshal([]byte(line), &e)
	return e, err
}

// toEdge lets a purchase count as five views.
func toEdge(e event) edge {
	if e.Action == "buy" {
		return edge{e.User, e.Item, 5}
	}
	return edge{e.User, e.Item, 1}
}

func toPurchase(e event) (node string, bought bool) { return "user:" + e.User, e.Action == "buy" }

func toFeatures(node string, nextEvent func(*bool) bool, nextVector func(*[]float32) bool, emit func(string)) error {
	row := struct {
		Node      string    `json:"node"`
		Events    int       `json:"events"`
		Purchases int       `json:"purchases"`
		Embedding []float32 `json:"embedding"`
	}{Node: node}
	for bought := false; nextEvent(&bought); row.Events++ {
		if bought {
			row.Purchases++
		}
	}
	if !nextVector(&row.Embedding) || row.Events == 0 { // Items have vectors too.
		return nil
	}
	line, err := json.Marshal(row)
	emit(string(line))
	return err
}
