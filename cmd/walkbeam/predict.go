package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/classify"
	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

// sideEdges is the flags of edge tables that go with an embedding table.
type sideEdges struct {
	paths   []string
	input   pipelines.Edges
	reading []string // The names of the flags that say how to read them.
}

func sideEdgeFlags(c *cobra.Command, name, usage string) *sideEdges {
	s := new(sideEdges)
	c.Flags().StringArrayVar(&s.paths, name, nil, usage)
	s.reading = flagsAdded(c, func() { edgeFlags(c, &s.input) })
	return s
}

// given returns the tables, and an error if there are none and yet a flag says how to read them.
func (s *sideEdges) given(c *cobra.Command, name string) (use.Edges, error) {
	if len(s.paths) == 0 {
		return use.Edges{}, refuseFlags(c, "without --"+name+", "+c.Name(), s.reading...)
	}
	return edgesOf(s.paths, s.input), nil
}

func predictCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "predict DIR [ID...]",
		Short: "Predict links, the missing end of a triple, or labels",
		Long: `Predict answers one of four questions. With -o it writes predictions/*.parquet.

  links    the nearest rows that have no edge in --exclude, for each ID or else for every row
  pairs    with --pairs, the cosine of each pair of a table
  triples  with --via, the likeliest tails for a --head, or heads for a --tail
  labels   with --labels, a label for each ID or else for every row that has none

Edge tables are read as the input of DIR was, unless flags say otherwise.`,
		Example: `  walkbeam predict out/ --for user --among item --exclude clicks.parquet -k 50 -o out/
  walkbeam predict out/ --pairs candidates.csv
  walkbeam predict facts/ --head Paris --via capital_of --exclude train.tsv
  walkbeam predict out/ --labels topics.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	var search use.SearchParams
	var gap use.Gap
	labelling, flags := use.LabelParams{Seed: 1}, c.Flags()
	searchFlags(c, &search)
	pairs := flags.String("pairs", "", "score the pairs of this `table`")
	flags.StringVar(&gap.Head, "head", "", "the `entity` whose tails are wanted")
	flags.StringVar(&gap.Tail, "tail", "", "the `entity` whose heads are wanted")
	flags.StringVar(&gap.Relation, "via", "", "the `relation` of the triple")
	flags.StringVar(&labelling.Labels, "labels", "", "learn from this `table` of id and label")
	choiceFlag(c, &labelling.Classifier, "classifier", "logistic, rbf, linear or network (default: rbf for graphs, else logistic)",
		string(use.Logistic), string(classify.RBF), string(classify.Linear), string(classify.Network))
	seedFlag(c, &labelling.Seed)
	exclude := sideEdgeFlags(c, "exclude", "a `table` of known edges or triples; may be repeated")
	relationColumnFlag(c, &exclude.input)

	// Each question, the flags that ask it and the others that it uses.
	questions := []question{
		{"pairs", []string{"pairs"}, exclude.reading},
		{"triples", []string{"head", "tail", "via"}, append([]string{"top", "among", "exclude", "relation"}, exclude.reading...)},
		{"labels", []string{"labels"}, []string{"for", "classifier", "seed"}},
		{"links", []string{"exclude", "among", "top"}, append([]string{"for"}, exclude.reading...)},
	}
	return answering(c, func(ctx context.Context, e *use.Table, ids []string) (*use.Answer, error) {
		wanted, err := chooseQuestion(c, questions)
		switch {
		case err != nil:
			return nil, err
		case len(ids) > 0 && (wanted == "pairs" || wanted == "triples"):
			return nil, fault.Usage.Errorf("only links and labels are predicted for ids such as %q", ids[0])
		case wanted == "pairs":
			return e.ScorePairs(ctx, edgesOf([]string{*pairs}, exclude.input))
		case wanted == "labels":
			labelling.IDs, labelling.For = ids, search.For
			return e.PredictLabels(ctx, labelling)
		}
		known, err := exclude.given(c, "exclude")
		if err != nil {
			return nil, err
		}
		if search.IDs = ids; wanted == "links" {
			return e.PredictLinks(ctx, search, known)
		}
		gap.Among, gap.K, gap.Exclude = search.Among, search.K, known
		return e.PredictEnd(ctx, gap)
	})
}

type question struct {
	name          string
	asking, using []string
}

// chooseQuestion returns the first question that the command line asks, or else the environment or the
// config file, or else the last. It refuses the flags that only the others use.
func chooseQuestion(c *cobra.Command, questions []question) (string, error) {
	typed := func(name string) bool {
		return c.Flags().Changed(name) && c.Flags().Lookup(name).Annotations[inherited] == nil
	}
	chosen := questions[len(questions)-1]
	for _, given := range []func(string) bool{c.Flags().Changed, typed} {
		if i := slices.IndexFunc(questions, func(q question) bool { return slices.ContainsFunc(q.asking, given) }); i >= 0 {
			chosen = questions[i]
		}
	}
	var unused []string
	for _, q := range questions {
		unused = slices.Concat(unused, q.asking, q.using)
	}
	used := slices.Concat(chosen.asking, chosen.using)
	unused = slices.DeleteFunc(unused, func(name string) bool { return slices.Contains(used, name) })
	return chosen.name, refuseFlags(c, "predicting "+chosen.name, unused...)
}

func relationColumnFlag(c *cobra.Command, input *pipelines.Edges) {
	c.Flags().StringVar(&input.Read.Relation, "relation", "", "the relation `column` of triples")
}
