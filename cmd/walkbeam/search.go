package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

const defaultAnswers = 10

func answerFlags(c *cobra.Command, k *int, among *string) {
	c.Flags().IntVarP(k, "top", "k", defaultAnswers, "how many answers")
	c.Flags().StringVar(among, "among", "", "answer only with rows of this node `type`")
}

func searchFlags(c *cobra.Command, s *use.SearchParams) {
	answerFlags(c, &s.K, &s.Among)
	c.Flags().StringVar(&s.For, "for", "", "in place of ids, ask for every row of this node `type`")
}

func similarCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "similar DIR [ID...]",
		Short: "Find the nearest rows by cosine",
		Long: `Similar lists the nearest other rows of each ID, exactly. With -o and no ids it writes
neighbors/*.parquet for every row, with the columns id, neighbor, rank and score.

Where nodes have types, write an id as in user:7. Put -- before an id that starts with a dash.`,
		Example: `  walkbeam similar out/ Valjean Cosette -k 5
  walkbeam similar out/ -k 20 -o out/`,
		Args: cobra.MinimumNArgs(1),
	}
	var search use.SearchParams
	searchFlags(c, &search)
	return answering(c, func(ctx context.Context, e *use.Table, ids []string) (*use.Answer, error) {
		if search.IDs = ids; len(ids) == 0 && search.For == "" && !c.Flags().Changed("output") {
			return nil, fault.Usage.Errorf("give some ids, or -o for a table of every row")
		}
		return e.Similar(ctx, search)
	})
}

func analogyCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "analogy DIR A B C",
		Short:   "Answer: A is to B as C is to what?",
		Long:    "Analogy lists the other rows nearest to B - A + C. With -o it writes predictions/*.parquet.",
		Example: "  walkbeam analogy out/ France Paris Japan",
		Args:    cobra.ExactArgs(4),
	}
	var question use.Analogy
	answerFlags(c, &question.K, &question.Among)
	return answering(c, func(ctx context.Context, e *use.Table, ids []string) (*use.Answer, error) {
		question.A, question.B, question.C = ids[0], ids[1], ids[2]
		return e.Analogy(ctx, question)
	})
}
