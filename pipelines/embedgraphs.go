package pipelines

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/awe"
	"github.com/walkbeam/walkbeam/model/walk"
	"github.com/walkbeam/walkbeam/transforms/graphvectors"
	"github.com/walkbeam/walkbeam/transforms/patterns"
)

// GraphMethod is a way to embed whole graphs.
type GraphMethod string

// The methods. The last four start from vectors of nodes.
const (
	Anon         GraphMethod = "anon" // The distribution of anonymous walks.
	AWE          GraphMethod = "awe"  // Learned from anonymous walks.
	Sum                      = GraphMethod(graphvectors.Sum)
	Mean                     = GraphMethod(graphvectors.Mean)
	Virtual                  = GraphMethod(graphvectors.Virtual)
	Hierarchical             = GraphMethod(graphvectors.Hierarchical)
)

// GraphMethods lists the methods' names.
func GraphMethods() []string {
	return []string{string(Anon), string(AWE), string(Sum), string(Mean), string(Virtual), string(Hierarchical)}
}

// NoLabels as [GraphEmbedding.NodeLabels] sets aside the labels of a TU data set.
const NoLabels = "none"

// GraphEmbedding configures [EmbedGraphs]. Start from [DefaultGraphEmbedding]. Each method reads only the
// settings that it needs.
type GraphEmbedding struct {
	Method    GraphMethod
	Anonymous anonymous.Params // For Anon. AWE takes the length.
	Sqrt      bool             // For Anon; see [patterns.Scaling].
	Walk      walk.Params      // For training the vectors of nodes or roles.
	Training  Training         // Normalize is for the graphs' vectors. Refine is for subgraphs only.

	Nodes      string // A table of node vectors to pool, in place of training; see [output.FindTable].
	NodeLabels string // A table of the labels that roles start from, for separate graphs.
}

// DefaultGraphEmbedding returns the settings that the command has by default.
func DefaultGraphEmbedding() GraphEmbedding {
	return GraphEmbedding{Method: Anon, Anonymous: anonymous.Defaults(), Walk: walk.Defaults(), Training: DefaultTraining()}
}

// Seeded returns e with one seed for all that is random.
func (e GraphEmbedding) Seeded(seed uint64) GraphEmbedding {
	e.Anonymous.Seed, e.Walk.Seed, e.Training.SkipGram.Seed = seed, seed, seed
	return e
}

func (e GraphEmbedding) awe() awe.Params {
	return awe.Params{Length: e.Anonymous.Length, Params: e.Training.SkipGram}
}

// usesRoles reports whether the method learns vectors of roles.
func (e GraphEmbedding) usesRoles(input Graphs) bool {
	return e.Method != Anon && e.Method != AWE && e.Nodes == "" && input.Members == ""
}

// trainsNodes reports whether the method learns vectors of the nodes of one graph.
func (e GraphEmbedding) trainsNodes(input Graphs) bool {
	return e.Method != Anon && e.Method != AWE && e.Nodes == "" && input.Members != ""
}

// settings returns those that the method reads, and what is wrong with them.
func (e GraphEmbedding) settings(input Graphs) ([]any, error) {
	common := map[string]any{"method": e.Method, "normalize": e.Training.Normalize}
	switch {
	case !slices.Contains(GraphMethods(), string(e.Method)):
		return nil, fmt.Errorf("method must be one of %s, not %q", strings.Join(GraphMethods(), ", "), e.Method)
	case e.Nodes != "" && e.Method != Sum && e.Method != Mean && e.Method != Hierarchical:
		return nil, fmt.Errorf("%s pools no node vectors; sum, mean and hierarchical do", e.Method)
	case e.NodeLabels != "" && e.NodeLabels != NoLabels && !e.usesRoles(input):
		return nil, errors.New("node labels are only for training on separate graphs, by sum, mean, virtual or hierarchical")
	case e.Method == Anon:
		return []any{common, e.Anonymous, map[string]any{"sqrt": e.Sqrt}}, e.Anonymous.Validate()
	case e.Method == AWE:
		return []any{common, e.Training.SkipGram, map[string]any{"anon_length": e.Anonymous.Length}}, e.awe().Validate()
	case e.Nodes != "":
		return []any{common}, nil
	case input.Members != "":
		common["refine"] = e.Training.Refine
	}
	if e.Walk.Seed != e.Training.SkipGram.Seed {
		return nil, errSeeds
	}
	return []any{common, e.Walk, e.Training.SkipGram}, errors.Join(e.Walk.Validate(), e.Training.SkipGram.Validate())
}

// EmbedGraphs publishes one vector for each graph or subgraph. With [Anon] the input may also be a table
// that [Count] wrote, whose rows other tools may have moved between files.
func EmbedGraphs(ctx context.Context, job Job, input Graphs, e GraphEmbedding) (*Result, error) {
	if HoldsCounts(ctx, job) {
		if e.Method != Anon {
			return nil, fault.Usage.Errorf("%s holds counts, which only --method anon can embed", job.Inputs[0])
		}
		return embedCounts(ctx, job, input.Read.IDType, patterns.Scaling{Sqrt: e.Sqrt, Normalize: e.Training.Normalize})
	}
	making, invalid := e.settings(input)
	j := graphJob{GraphEmbedding: e, input: input}
	return job.run(ctx, steps{
		command: "embed-graphs",
		invalid: errors.Join(input.validate(), invalid),
		reading: append(input.settings(), struct {
			Labels string `json:"node_labels,omitempty"`
		}{e.NodeLabels}),
		trains:  e.usesRoles(input) || e.trainsNodes(input) || e.Method == AWE,
		options: input.Read,
		making:  making,
		read:    j.read,
		need:    j.need,
		make:    j.make,
	})
}
