package pipelines

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/io/digest"
	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/needs"
	"github.com/walkbeam/walkbeam/io/graphtable"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/model/anonymous"
	"github.com/walkbeam/walkbeam/model/collection"
	"github.com/walkbeam/walkbeam/pipelines/use"
	"github.com/walkbeam/walkbeam/transforms/adjacency"
	"github.com/walkbeam/walkbeam/transforms/graphvectors"
	"github.com/walkbeam/walkbeam/transforms/patterns"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

// graphJob is an [EmbedGraphs] in progress.
type graphJob struct {
	GraphEmbedding
	input    Graphs
	graphs   readGraphs
	embedded adjacency.Graph // The graph whose nodes are trained, if any are.
	labels   string          // The stored labels, if any.
	nodes    vectors.Model   // The vectors of nodes, once there are any.
}

func (j *graphJob) read(ctx context.Context, r *run) (err error) {
	var sideDigest string
	if j.Nodes != "" {
		if j.nodes, sideDigest, err = r.storeNodes(ctx, j.Nodes); err != nil {
			return err
		}
	}
	if j.graphs, err = r.buildGraphs(ctx, j.input, j.trainsNodes(j.input) && j.Method != Virtual, j.NodeLabels); err != nil {
		return err
	}
	if j.usesRoles(j.input) {
		if sideDigest, err = j.readLabels(ctx, r); err != nil {
			return err
		}
		r.manifest.Graphs.Labelled = sideDigest != ""
	}
	if sideDigest != "" {
		r.manifest.Digest = fingerprint(r.manifest.Digest, sideDigest)
	}
	if j.embedded = j.graphs.parent; j.trainsNodes(j.input) && j.Method == Virtual {
		j.embedded, err = executeOne[adjacency.Graph](ctx, r, "joined", true, func(s beam.Scope) beam.PCollection {
			params := graphvectors.VirtualParams{Parent: j.graphs.parent, Dir: r.folder.Work("joined")}
			return graphvectors.AddVirtualNodes(s, beam.Create(s, j.graphs.Collection), params)
		})
	}
	return err
}

func (j *graphJob) need(r *run) need {
	each := needs.Pooling
	if j.Method == Anon || j.Method == AWE {
		each = needs.Sampling
	}
	n := j.graphs.need(each)
	embedding := n.fixed
	nodes := int64(tableBytes(int64(j.nodes.Nodes), j.nodes.Dim))
	if j.trainsNodes(j.input) {
		n, nodes = r.walksNeed(j.embedded.Size, j.Training), int64(tableBytes(j.embedded.Nodes, j.Training.SkipGram.Dim))
	}
	n.fixed = max(n.fixed, embedding+nodes) // Pooling holds the vectors of all nodes.
	return n
}

// readLabels stores the nodes' labels if there are any, and returns their digest.
func (j *graphJob) readLabels(ctx context.Context, r *run) (_ string, err error) {
	var labels collection.Labels
	switch tu := j.graphs.tu; {
	case j.NodeLabels != "" && j.NodeLabels != NoLabels:
		labels, err = graphtable.ReadLabels(ctx, j.NodeLabels, j.input.Read.Graph, j.graphs.nodeTypes)
	case j.NodeLabels == "" && tu != nil && tu.Labels.Path != "":
		progress.Notice(ctx, "nodes have the labels in %s; --node-labels none turns that off", tu.Labels.Path)
		labels, err = tu.NodeLabels(ctx)
	default:
		return "", nil
	}
	if err != nil {
		return "", err
	}
	sum := digest.New()
	digest.Add(sum, labels.Keys)
	digest.Add(sum, labels.Values)
	j.labels = r.folder.Work("labels.arrow")
	return sum.String(), stagefile.WriteLabels(ctx, j.labels, labels)
}

// storeNodes stores node vectors for the workers, and returns their digest too.
func (r *run) storeNodes(ctx context.Context, path string) (vectors.Model, string, error) {
	table, err := use.Open(ctx, path)
	if err != nil {
		return vectors.Model{}, "", err
	}
	sum := digest.New()
	sum.AddIDs(table.IDs)
	digest.Add(sum, memory.Bytes(table.Matrix.Values))
	model, err := vectors.Store(ctx, r.folder.Work("nodes"), table.IDs, table.Matrix)
	return model, sum.String(), err
}

func (j *graphJob) make(ctx context.Context, r *run) error {
	c, dim := j.graphs.Collection, j.Training.SkipGram.Dim
	if j.Method == Anon {
		dim = anonymous.Patterns(j.Anonymous.Length)
	} else if j.Nodes != "" {
		dim = j.nodes.Dim
	}
	if err := r.folder.Reserve(0, tableBytes(c.Graphs, dim)); err != nil {
		return err
	}
	if j.Method == Anon {
		return r.count(ctx, c, j.Anonymous, output.Embeddings, func(s beam.Scope, c beam.PCollection, p patterns.Params) beam.PCollection {
			return patterns.Embed(s, c, p, patterns.Scaling{Sqrt: j.Sqrt, Normalize: j.Training.Normalize})
		})
	}
	if j.trainsNodes(j.input) {
		if err := j.trainNodes(ctx, r); err != nil {
			return err
		}
	}
	parts, err := execute[graphvectors.Part](ctx, r, "embeddings", func(s beam.Scope) beam.PCollection {
		return graphvectors.Write(s, j.model(s, r), graphvectors.WriteParams{
			Pooling: graphvectors.Pooling(j.Method), Normalize: j.Training.Normalize, Dir: r.folder.Staged(output.Embeddings),
		})
	})
	if err != nil {
		return err
	}
	var unlabelled int64
	for _, part := range parts {
		unlabelled += part.Unlabelled
	}
	if unlabelled > 0 {
		progress.Notice(ctx, "nodes with no label, which count as having the same one: %d", unlabelled)
	}
	r.noteTraining(parts[0].Model.Vectors.Summary)
	return nil
}

// model returns the PCollection<graphvectors.Model> that the method embeds with.
func (j *graphJob) model(s beam.Scope, r *run) beam.PCollection {
	c, dir := beam.Create(s, j.graphs.Collection), r.folder.Staged(output.State)
	switch {
	case j.Method == AWE:
		return graphvectors.TrainAWE(s, c, graphvectors.AWEParams{AWE: j.awe(), Patterns: r.folder.Staged(output.Patterns), Dir: dir, Earlier: r.earlier.state})
	case j.usesRoles(j.input):
		params := graphvectors.RoleParams{Walk: j.Walk, SkipGram: j.Training.SkipGram, Labels: j.labels, Dir: dir, Earlier: r.earlier.state}
		return graphvectors.TrainRoles(s, c, params)
	case j.Method == Virtual:
		return graphvectors.UseNodes(s, c, j.nodes, graphvectors.OfVirtualNodes)
	}
	return graphvectors.UseNodes(s, c, j.nodes, graphvectors.OfNodes)
}

// trainNodes embeds the nodes of the graph that has the subgraphs, as [Embed] does.
func (j *graphJob) trainNodes(ctx context.Context, r *run) error {
	start, err := r.walkAndCount(j.embedded, j.Walk, j.Training.SkipGram, false)
	if err != nil {
		return err
	}
	models, err := learn[vectors.Model](ctx, r, start, func(s beam.Scope, model beam.PCollection) beam.PCollection {
		return r.refined(s, model, j.Training.Refine)
	})
	if err == nil {
		j.nodes = models[0]
	}
	return err
}
