package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/classify"
	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/gate"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

func evalCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "eval",
		Short: "Score vectors on labels, links or triples",
		Long: `Eval gives each score with its standard deviation over splits, beside that of a trivial method.
With --min SCORE=VALUE, a lower score ends it with exit code 3.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return fault.Usage.Errorf("say what to score: nodes, graphs, links or triples")
		},
	}
	c.AddCommand(evalNodesCommand(), evalGraphsCommand(), evalLinksCommand(), evalTriplesCommand())
	return c
}

func minFlag(c *cobra.Command, least *gate.Minimums, example string) {
	c.Flags().Var(least, "min", "exit with 3 if a score is below a value, as in "+example+"; may be repeated")
}

func labelsFlag(c *cobra.Command, labels *string) {
	c.Flags().StringVar(labels, "labels", "", "a `table` with the columns id and label (required)")
	cobra.CheckErr(c.MarkFlagRequired("labels"))
}

func trainShareFlag(c *cobra.Command, share *float64) {
	c.Flags().Float64Var(share, "train-share", *share, "the share of the labelled ids to learn from")
}

// evaluated shows an evaluation, even one that a gate has failed.
func evaluated(e *use.Evaluation, err error) (answer, error) {
	if e == nil {
		return answer{}, err
	}
	return answer{value: e, verdict: err, print: func(out io.Writer) {
		w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintf(w, "score\tvalue\tspread\tbaseline (%s)\n", e.Baseline)
		for _, s := range e.Scores {
			fmt.Fprintf(w, "%s\t%.4f\t± %.4f\t%.4f\n", s.Name, s.Value, s.Spread, s.Baseline)
		}
		fmt.Fprint(w, describeFigures(e.Figures))
		_ = w.Flush() // Into a buffer.
	}}, nil
}

func evalNodesCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "nodes DIR --labels FILE",
		Short: "Give micro and macro F1 for predicting nodes' labels",
		Long: `Nodes follows DeepWalk's protocol: logistic regression learns from a share of the labelled nodes,
and gives each other node as many labels as it has. A node may have several rows in FILE.`,
		Example: "  walkbeam eval nodes out/ --labels topics.csv --min micro_f1=0.35",
		Args:    cobra.ExactArgs(1),
	}
	test := use.DefaultNodeTest()
	labelsFlag(c, &test.Labels)
	trainShareFlag(c, &test.TrainShare)
	c.Flags().IntVar(&test.Splits, "splits", test.Splits, "how many random splits")
	seedFlag(c, &test.Seed)
	minFlag(c, &test.Min, "micro_f1=0.35")
	return onTable(c, func(ctx context.Context, e *use.Table, _ []string) (answer, error) {
		dropInheritedMinimums(c, test.Min, "micro_f1", "macro_f1")
		return evaluated(e.EvalNodes(ctx, test))
	})
}

func evalGraphsCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "graphs DIR --labels FILE",
		Short: "Give the cross-validated accuracy of predicting graphs' classes",
		Long: `Graphs scores a classifier on stratified folds: a support vector machine with a Gaussian kernel (rbf)
or the inner product (linear), whose cost is chosen within each training fold, or a small neural network.`,
		Example: "  walkbeam eval graphs out/ --labels classes.csv --classifier linear",
		Args:    cobra.ExactArgs(1),
	}
	test := use.DefaultGraphTest()
	labelsFlag(c, &test.Labels)
	choiceFlag(c, &test.Classifier, "classifier", "what learns the classes",
		string(classify.RBF), string(classify.Linear), string(classify.Network))
	c.Flags().IntVar(&test.Splits, "splits", test.Splits, "how many folds")
	seedFlag(c, &test.Seed)
	minFlag(c, &test.Min, "accuracy=0.8")
	return onTable(c, func(ctx context.Context, e *use.Table, _ []string) (answer, error) {
		dropInheritedMinimums(c, test.Min, "accuracy")
		return evaluated(e.EvalGraphs(ctx, test))
	})
}

func linkTestFlags(c *cobra.Command, test *use.LinkTest) {
	c.Flags().Float64Var(&test.HoldOut, "hold-out", test.HoldOut, "the share of the edges to hide")
	c.Flags().StringArrayVar(&test.Test, "test", nil, "hide no edges, and score the later ones of this `table`; may be repeated")
	c.MarkFlagsMutuallyExclusive("hold-out", "test")
}

func evalLinksCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "links INPUT...",
		Short: "Hold edges out, train on the rest, and give the AUC of finding them",
		Long: `Links hides edges before any training, keeping connected what was connected. It gives the AUC with
which each of six operators tells them from pairs that are no edge, and their recall among each
source's k nearest nodes. It trains in memory as embed would, with the same flags, and writes nothing.`,
		Example: `  walkbeam eval links edges.parquet -q 0.5 --min auc=0.9
  walkbeam eval links june.csv --test july.csv --src-type user --dst-type item -k 50`,
	}
	test := use.DefaultLinkTest()
	linkTestFlags(c, &test)
	c.Flags().IntVarP(&test.K, "top", "k", test.K, "recall counts the edges among this many answers")
	c.Flags().IntVar(&test.Splits, "splits", test.Splits, "how many times to hold out and train")
	minFlag(c, &test.Min, "auc=0.9 or auc.l2=0.8")
	var input pipelines.Edges
	embedding := pipelines.DefaultEmbedding()
	choiceFlag(c, &embedding.Method, "method", "the way to embed",
		string(pipelines.Node2Vec), string(pipelines.DeepWalk), string(pipelines.LINE))
	edgeFlags(c, &input)
	embeddingFlags(c, &embedding)
	lineFlags(c, &embedding)
	return takesInputs(asTask(c, func(ctx context.Context, inputs []string) (answer, error) {
		if err := refuseFlags(c, "--method "+string(embedding.Method), flagsUnusedBy(embedding.Method)...); err != nil {
			return answer{}, err
		}
		test.Seed = embedding.Walk.Seed
		dropInheritedMinimums(c, test.Min, "auc", "recall")
		return evaluated(use.EvalLinks(ctx, edgesOf(inputs, input), embedding.Vectors, test))
	}), &input.Read)
}

func edgesOf(paths []string, input pipelines.Edges) use.Edges {
	return use.Edges{Paths: paths, Read: input.Read, Graph: input.Graph}
}

func evalTriplesCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "triples DIR --test FILE --known FILE",
		Short: "Give filtered and raw ranks of test triples",
		Long: `Triples ranks the head and the tail of each test triple among all entities of embed --method transe.
Filtered ranks leave out the other answers in the test file and in each --known. A triple with an
entity or relation that was not in training counts as a miss.`,
		Example: "  walkbeam eval triples out/ --test test.tsv --known train.tsv --known valid.tsv --min mrr=0.3",
		Args:    cobra.ExactArgs(1),
	}
	var test use.TripleTest
	var input pipelines.Edges
	c.Flags().StringVar(&test.Test, "test", "", "the `table` of triples to rank (required)")
	c.Flags().StringArrayVar(&test.Known, "known", nil, "a `table` of other true triples; may be repeated")
	cobra.CheckErr(c.MarkFlagRequired("test"))
	minFlag(c, &test.Min, "mrr=0.3")
	edgeFlags(c, &input)
	relationColumnFlag(c, &input)
	return onTable(c, func(ctx context.Context, e *use.Table, _ []string) (answer, error) {
		if err := refuseFlags(c, "eval triples", "weight", "directed", "repeats"); err != nil {
			return answer{}, err
		}
		test.Read = input.Read
		dropInheritedMinimums(c, test.Min, "mrr", "hits", "raw")
		return evaluated(e.EvalTriples(ctx, test))
	})
}
