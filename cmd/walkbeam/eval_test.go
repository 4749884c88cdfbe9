package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/use"
)

type evalScores struct {
	MicroF1  float64 `json:"micro_f1"`
	MacroF1  float64 `json:"macro_f1"`
	Recall   float64 `json:"recall@50"`
	MeanRank float64 `json:"mean_rank"`
	Hits1    float64 `json:"hits@1"`
	Accuracy float64
	MRR      float64
	AUC      map[string]float64

	Raw, Spread, Baseline *evalScores

	WithoutVector   int `json:"without_vector"`
	TrainEdges      int `json:"train_edges"`
	TestEdges       int `json:"test_edges"`
	UnseenEdges     int `json:"unseen_edges"`
	UnseenEntities  int `json:"unseen_entities"`
	UnseenRelations int `json:"unseen_relations"`
}

func evalLinks(t *testing.T, args ...string) evalScores {
	t.Helper()
	return asked[evalScores](t, append([]string{"eval", "links", "--dim", "16", "--length", "20", "--epochs", "1"}, args...)...)
}

func TestEvalOnLabelsAndItsGate(t *testing.T) {
	edges, labels := communities(t, 200, 4)
	out := embedSmall(t, edges)
	nodes := asked[evalScores](t, "eval", "nodes", out.dir, "--labels", labels, "--min", "micro_f1=0.9")
	if nodes.MicroF1 < 0.97 || nodes.MacroF1 < 0.97 || nodes.Baseline.MicroF1 > 0.3 || nodes.Baseline.MicroF1 < 0.1 {
		t.Errorf("%+v beside %+v", nodes, nodes.Baseline)
	}
	few := asked[evalScores](t, "eval", "nodes", out.dir, "--labels", labels, "--train-share", "0.02")
	if few.MicroF1 > 0.85 || few.Spread.MicroF1 == 0 {
		t.Errorf("four examples give %g ± %g", few.MicroF1, few.Spread.MicroF1)
	}
	for _, classifier := range []string{"rbf", "linear", "network"} {
		if got := asked[evalScores](t, "eval", "graphs", out.dir, "--labels", labels, "--classifier", classifier); got.Accuracy < 0.97 || got.Baseline.Accuracy != 0.25 {
			t.Errorf("%s: %g beside %g", classifier, got.Accuracy, got.Baseline.Accuracy)
		}
	}
	failed := try(t, "eval", "nodes", out.dir, "--labels", labels, "--min", "macro_f1=1.01", "--json")
	if failed.expect(t, 3, "macro_f1 is", "1.01"); !strings.Contains(failed.stdout, `"micro_f1"`) {
		t.Errorf("a failed gate hides the scores: %q", failed.stdout)
	}
	partly := file(t, "labels.tsv", "ID\tLabel\n1\ta\n2\tb\n3\ta\nguest\tb\n")
	if got := asked[evalScores](t, "eval", "nodes", out.dir, "--labels", partly); got.WithoutVector != 1 {
		t.Errorf("%+v", got)
	}
	try(t, "eval", "nodes", out.dir, "--labels", file(t, "one.csv", "id,label\n1,a\n2,a\n")).expect(t, 65, "two different labels")
}

func TestLabelsOfTypedNodes(t *testing.T) {
	june, _, _ := clicksByTaste(t)
	out := embedSmall(t, june, "--src-type", "user", "--dst-type", "item")
	column, spelled, bare := "id,type,label\n", "id,label\n", "id,label\n"
	for i := range 400 {
		column, spelled, bare = column+fmt.Sprintf("%d,user,%d\n", i, i%10), spelled+fmt.Sprintf("user:%d,%d\n", i, i%10), bare+fmt.Sprintf("%d,%d\n", i, i%10)
	}
	for _, labels := range []string{column, spelled} {
		try(t, "eval", "nodes", out.dir, "--labels", file(t, "labels.csv", labels), "--min", "micro_f1=0.95").expect(t, 0)
	}
	try(t, "eval", "nodes", out.dir, "--labels", file(t, "labels.csv", bare)).expect(t, 65, "give its node type")
}

func TestVectorsInMemoryAreThoseOfEmbed(t *testing.T) {
	edges, _ := communities(t, 200, 4)
	for flags, change := range map[string]func(*pipelines.Embedding, *pipelines.Edges){
		"": func(*pipelines.Embedding, *pipelines.Edges) {},
		"-q 0.5 --directed --normalize": func(e *pipelines.Embedding, in *pipelines.Edges) {
			e.Walk.Q, in.Graph.Directed, e.Training.Normalize = 0.5, true, true
		},
		"--method=line": func(e *pipelines.Embedding, _ *pipelines.Edges) { e.Method = pipelines.LINE },
		"--method=line --refine=false": func(e *pipelines.Embedding, _ *pipelines.Edges) {
			e.Method, e.Training.Refine = pipelines.LINE, false
		},
		"--refine=false": func(e *pipelines.Embedding, _ *pipelines.Edges) { e.Training.Refine = false },
	} {
		var input pipelines.Edges
		e := pipelines.DefaultEmbedding()
		change(&e, &input)
		loaded, err := pipelines.LoadGraph(t.Context(), []string{edges}, input)
		must(t, err)
		vectors, err := e.Vectors(t.Context(), loaded.Graph.Graph, 7)
		must(t, err)
		for id, want := range publish(t, append(strings.Fields(flags), "embed", edges, "--seed", "7")...).vectors() {
			if row, _ := strconv.Atoi(id); !slices.Equal(vectors.Row(row), want) {
				t.Fatalf("%q: node %s has other values", flags, id)
			}
		}
	}
}

func TestHeldOutLinksAreFound(t *testing.T) {
	edges, _ := communities(t, 400, 10)
	got := evalLinks(t, edges, "--min", "auc=0.85,auc.l2=0.85")
	if len(got.AUC) != 6 || got.AUC["concat"] > 0.6 || got.Baseline.AUC["l1"] > 0.6 || got.Spread.AUC["hadamard"] == 0 ||
		got.Recall < 3*got.Baseline.Recall {
		t.Errorf("%+v beside %+v", got, got.Baseline)
	}
	if got.TestEdges-got.TrainEdges > 1 || got.TestEdges < got.TrainEdges {
		t.Errorf("%d edges are held out and %d kept", got.TestEdges, got.TrainEdges)
	}
	try(t, "eval", "links", edges, "--method", "line", "--dim", "16", "--splits", "1", "--min", "auc=0.8").expect(t, 0)
	try(t, "eval", "links", edges, "--method", "transe").expect(t, 64, "eval triples")
	try(t, "eval", "links", csv(t, "a,b; b,c")).expect(t, 65, "no cycle")
	try(t, "eval", "links", csv(t, "a,b; b,c; c,a")).expect(t, 65, "nearly every pair")
}

func TestNothingLeaksOnARandomGraphListedBothWays(t *testing.T) {
	rng, rows := rand.New(rand.NewPCG(1, 2)), []string{}
	for range 5000 {
		a, b := rng.IntN(600), rng.IntN(600)
		rows = append(rows, fmt.Sprintf("%d,%d; %d,%d", a, b, b, a))
	}
	input := csv(t, strings.Join(rows, "; "))
	for _, flag := range []string{"--directed=false", "--directed"} {
		for operator, area := range evalLinks(t, input, flag, "--splits", "1").AUC {
			if area > 0.55 || area < 0.45 {
				t.Errorf("%s %s: %g", flag, operator, area)
			}
		}
	}
}

func TestOneEdgeOfARingLeavesWithAllItsCopies(t *testing.T) {
	rows := "a,b; b,c; c,d; d,a; b,a; c,b; d,c; a,d"
	if got := evalLinks(t, csv(t, rows+"; "+rows), "--hold-out", "0.25"); got.TrainEdges != 3 || got.TestEdges != 1 {
		t.Errorf("%+v", got)
	}
}

func TestLaterClicksAreRecalledBetterThanByPopularity(t *testing.T) {
	june, july, _ := clicksByTaste(t)
	args := []string{june, "--test", july, "--src-type", "user", "--dst-type", "item", "--splits", "1"}
	got := evalLinks(t, args...)
	if got.Recall < 0.7 || got.Recall < 2.5*got.Baseline.Recall || got.AUC["hadamard"] < 0.8 {
		t.Errorf("%+v beside %+v", got, got.Baseline)
	}
	newcomers := "who,what\n"
	for user := range got.TestEdges {
		newcomers += fmt.Sprintf("%d,1\n", 1000+user)
	}
	halved := evalLinks(t, append(args, "--test", file(t, "new.csv", newcomers))...)
	if halved.UnseenEdges != got.UnseenEdges+got.TestEdges || fmt.Sprintf("%.6f", 2*halved.Recall) != fmt.Sprintf("%.6f", got.Recall) {
		t.Errorf("with as many clicks of new users, recall is %g against %g", halved.Recall, got.Recall)
	}
	try(t, "eval", "links", june, "--test", june).expect(t, 65, "has no edge that")
}

func TestTuneGivesACommandThatReachesItsScore(t *testing.T) {
	edges, labels := communities(t, 200, 10)
	type tuning struct {
		use.Tuning
		Command string
	}
	args := []string{"tune", edges, "-p", "4,1", "-q", "0.25,2", "--dim", "3", "--length", "10", "--refine=false", "--header", "--seed", "5"}
	got := asked[tuning](t, append(args, "--labels", labels)...)
	if len(got.Trials) != 4 || got.Trials[1].P != 1 || got.Trials[1].Q != 2 || got.Trials[0].Score == got.Trials[3].Score ||
		slices.ContainsFunc(got.Trials, func(trial use.Trial) bool { return trial.Score > got.Best.Score }) {
		t.Fatalf("%+v", got)
	}
	words := strings.Fields(got.Command)
	out := publish(t, words[1:len(words)-2]...)
	if again := asked[evalScores](t, "eval", "nodes", out.dir, "--labels", labels, "--seed", "5"); again.MicroF1 != got.Best.Score {
		t.Errorf("%s scores %g, not %g", got.Command, again.MicroF1, got.Best.Score)
	}
	if text := try(t, args...).stdout; !strings.Contains(text, "auc.hadamard") || strings.Count(text, "  best\n") != 1 {
		t.Error(text)
	}
	try(t, "tune", edges, "-q", "1,0").expect(t, 64, "q must")
	if got := shellWord("it's $HOME/*.csv"); got != `'it'\''s $HOME/*.csv'` {
		t.Error(got)
	}
}
