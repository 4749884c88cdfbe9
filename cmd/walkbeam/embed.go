package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/walkbeam/walkbeam/model/line"
	"github.com/walkbeam/walkbeam/model/transe"
	"github.com/walkbeam/walkbeam/pipelines"
)

func embedCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "embed INPUT... -o DIR",
		Short: "Write one vector for each node of a graph",
		Long: `Embed writes DIR/embeddings/*.parquet with the columns id and embedding. The methods:

  node2vec  walks the graph at random, and trains skip-gram on the walks
  deepwalk  is node2vec at p = q = 1
  line      trains on edges drawn by weight, with no walks
  transe    trains on head, relation and tail columns, and writes DIR/relations/ too

An INPUT is a file, a folder, a glob or a Delta Lake or Iceberg table of edges.`,
		Example: `  walkbeam embed edges.parquet -o out/
  walkbeam embed 'clicks/*.csv.gz' --src user --dst item --weight seconds -o out/
  walkbeam embed follows.tsv --directed -p 0.5 -q 2 --dim 64 -o out/
  walkbeam embed payments.parquet --method line --weight amount -o out/
  walkbeam embed train.tsv --method transe --valid valid.tsv -o out/`,
	}
	var input pipelines.Edges
	embedding := pipelines.DefaultEmbedding()
	methodFlags(c, &embedding, &input)
	embeddingFlags(c, &embedding)
	c.Flags().BoolVar(&embedding.KeepWalks, "keep-walks", false, "write walks/ too")
	lineFlags(c, &embedding)
	transEFlags(c, &embedding)
	return takesInputs(asJob(c, func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
		if err := refuseFlags(c, "--method "+string(embedding.Method), flagsUnusedBy(embedding.Method)...); err != nil {
			return nil, err
		}
		return pipelines.Embed(ctx, job, input, embedding)
	}), &input.Read)
}

// methodFlags adds the choice of a method, and the flags that say how its input is read.
func methodFlags(c *cobra.Command, e *pipelines.Embedding, input *pipelines.Edges) {
	choiceFlag(c, &e.Method, "method", "the way to embed", pipelines.Methods()...)
	edgeFlags(c, input)
	c.Flags().StringVar(&input.Read.Relation, "relation", "", "transe: the relation `column`")
}

// flagsUnusedBy lists the flags of embed that a method has no use for.
func flagsUnusedBy(method pipelines.Method) []string {
	var (
		bias    = []string{"p", "q"}
		walks   = []string{"walks", "length", "window", "keep-walks"}
		edges   = []string{"order", "samples"}
		triples = []string{"relation", "norm", "loss", "valid"}
		pairs   = []string{"weight", "directed", "repeats", "refine", "normalize"}
	)
	return map[pipelines.Method][]string{
		pipelines.Node2Vec: slices.Concat(edges, triples),
		pipelines.DeepWalk: slices.Concat(edges, triples, bias),
		pipelines.LINE:     slices.Concat(triples, bias, walks),
		pipelines.TransE:   slices.Concat(edges, bias, walks, pairs),
	}[method]
}

// embeddingFlags adds the flags of walks and training. Those that methods share set them all, so
// that each method keeps its own default.
func embeddingFlags(c *cobra.Command, e *pipelines.Embedding) {
	walkFlags(c, &e.Walk)
	trainingFlags(c, &e.Training)
	seedFlag(c, &e.Walk.Seed)
	skipGram := &e.Training.SkipGram
	alsoSet(c, "dim", &skipGram.Dim, &e.LINE.Dim, &e.TransE.Dim)
	alsoSet(c, "negatives", &skipGram.Negatives, &e.LINE.Negatives, &e.TransE.Negatives)
	alsoSet(c, "epochs", &skipGram.Epochs, &e.LINE.Epochs, &e.TransE.Epochs)
	alsoSet(c, "learning-rate", &skipGram.LearningRate, &e.LINE.LearningRate, &e.TransE.LearningRate)
	alsoSet(c, "seed", &e.Walk.Seed, &skipGram.Seed, &e.LINE.Seed, &e.TransE.Seed)
}

func lineFlags(c *cobra.Command, e *pipelines.Embedding) {
	choiceFlag(c, &e.LINE.Order, "order", "line: 1 keeps neighbours near, 2 nodes with the same neighbours (default: both; 2 if directed)",
		string(line.First), string(line.Second), string(line.Both))
	c.Flags().Int64Var(&e.LINE.Samples, "samples", 0, "line: edges to draw for each order (default: chosen from the graph's size)")
}

func transEFlags(c *cobra.Command, e *pipelines.Embedding) {
	flags, params := c.Flags(), &e.TransE
	flags.IntVar(&params.Norm, "norm", params.Norm, "transe: the norm of the distance, 1 or 2")
	choiceFlag(c, &params.Loss, "loss", "transe: margin is the paper's loss", string(transe.Softmax), string(transe.Margin))
	flags.StringArrayVar(&e.Valid, "valid", nil, "transe: stop when the filtered MRR of the triples in this `file` no longer improves")
	flags.Lookup("negatives").Usage += fmt.Sprintf("; transe takes %d", params.Negatives)
	flags.Lookup("learning-rate").Usage += fmt.Sprintf("; line takes %g and transe %g", e.LINE.LearningRate, params.LearningRate)
}

// alsoSet makes a flag, which sets value, set the others to the same.
func alsoSet[T any](c *cobra.Command, name string, value *T, others ...*T) {
	flag := c.Flags().Lookup(name)
	flag.Value = spread[T]{flag.Value, value, others}
}

type spread[T any] struct {
	pflag.Value
	value  *T
	others []*T
}

func (s spread[T]) Set(text string) error {
	err := s.Value.Set(text)
	for _, other := range s.others {
		*other = *s.value
	}
	return err
}
