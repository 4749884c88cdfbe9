package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/walkbeam/walkbeam/io/output"
)

// asked runs a command line that must succeed, and decodes what it prints with --json.
func asked[T any](t *testing.T, args ...string) (result T) {
	t.Helper()
	got := try(t, append(slices.Clone(args), "--json")...)
	got.expect(t, 0)
	must(t, json.Unmarshal([]byte(got.stdout), &result))
	return result
}

// answerRow has the columns of all tables of answers.
type answerRow[ID any] struct {
	ID           ID      `parquet:"id"`
	Type         string  `parquet:"type,optional"`
	Neighbor     ID      `parquet:"neighbor,optional"`
	NeighborType string  `parquet:"neighbor_type,optional" json:"neighbor_type"`
	Label        string  `parquet:"label,optional"`
	Cluster      int64   `parquet:"cluster,optional"`
	Rank         int64   `parquet:"rank,optional"`
	Score        float32 `parquet:"score,optional"`
}

type answerRows[ID any] struct {
	Neighbors, Predictions, Clusters, Outliers []answerRow[ID]
	Modularity                                 float64
}

func storedAnswers[ID any](t *testing.T, dir, table string) (rows []answerRow[ID]) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, table, "*.parquet"))
	must(t, err)
	for _, file := range files {
		part, err := parquet.ReadFile[answerRow[ID]](file)
		must(t, err)
		rows = append(rows, part...)
	}
	return rows
}

// embedSmall embeds with settings that suit a test.
func embedSmall(t *testing.T, args ...string) *published {
	t.Helper()
	return publish(t, append([]string{"embed", "--dim", "16", "--length", "20", "--epochs", "1"}, args...)...)
}

// communities writes a graph in which node i belongs to community i mod count, and a table of those.
func communities(t *testing.T, nodes, count int) (edges, labels string) {
	t.Helper()
	rng, rows, text := rand.New(rand.NewPCG(1, 2)), []string{}, "id,label\n"
	for i := range nodes {
		for range 6 {
			rows = append(rows, fmt.Sprintf("%d,%d", i, rng.IntN(nodes/count)*count+i%count))
		}
		if text += fmt.Sprintf("%d,c%d\n", i, i%count); i%3 == 0 {
			rows = append(rows, fmt.Sprintf("%d,%d", i, rng.IntN(nodes)))
		}
	}
	return csv(t, strings.Join(rows, "; ")), file(t, "labels.csv", text)
}

// clicksByTaste writes two months of clicks. Users and items of one number mod 10 share a taste, and the
// first items are popular with everyone.
func clicksByTaste(t *testing.T) (june, july string, clicked map[[2]int64]int) {
	t.Helper()
	rng, months, clicked := rand.New(rand.NewPCG(1, 2)), []string{"", "who,what\n", "who,what\n"}, map[[2]int64]int{}
	for user := range int64(400) {
		for click := range 25 {
			pair := [2]int64{user, rng.Int64N(60)*10 + user%10}
			if click%5 == 0 {
				pair[1] = rng.Int64N(30)
			}
			if month := 1 + click/20; clicked[pair] == 0 {
				months[month], clicked[pair] = months[month]+fmt.Sprintf("%d,%d\n", pair[0], pair[1]), month
			}
		}
	}
	return file(t, "june.csv", months[1]), file(t, "july.csv", months[2]), clicked
}

func TestSimilarPrintsAndPublishesTheSameRows(t *testing.T) {
	edges, _ := communities(t, 200, 4)
	out, dir := embedSmall(t, edges), filepath.Join(t.TempDir(), "near")
	publishTo(t, dir, "similar", out.dir, "-k", "3")
	stored := storedAnswers[int64](t, dir, output.Neighbors)
	printed := asked[answerRows[int64]](t, "similar", out.dir, "7", "-k", "3").Neighbors
	if len(stored) != 600 || !slices.Equal(printed, stored[21:24]) {
		t.Fatalf("%d rows; %v are printed and %v stored", len(stored), printed, stored[21:24])
	}
	for i, row := range stored {
		if row.Neighbor == row.ID || row.Neighbor%4 != row.ID%4 || row.Rank != int64(i%3+1) || row.Rank > 1 && row.Score > stored[i-1].Score {
			t.Fatal(row)
		}
	}
	want := fmt.Sprintf("id neighbor rank score 7 %d 1 %.4f", printed[0].Neighbor, printed[0].Score)
	if got := try(t, "similar", out.dir+"/embeddings/", "7", "-k", "1").stdout; strings.Join(strings.Fields(got), " ") != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestIsolatedNodesAreNobodysNeighbours(t *testing.T) {
	for rows, want := range map[string]string{"a,b,1; y,z,0": "ab ba", "y,z,1; a,b,0": "yz zy"} {
		out := publish(t, "embed", csv(t, rows), "--normalize")
		near := publish(t, "similar", out.dir)
		var got []string
		for _, row := range storedAnswers[string](t, near.dir, output.Neighbors) {
			got = append(got, row.ID+row.Neighbor)
		}
		if strings.Join(got, " ") != want || !strings.Contains(near.stderr, "near nothing: 2") {
			t.Errorf("%q, and the notices %q", got, near.stderr)
		}
		if n := len(asked[answerRows[string]](t, "cluster", out.dir).Clusters) + len(asked[answerRows[string]](t, "outliers", out.dir).Outliers); n != 4 {
			t.Errorf("clusters and outliers have %d rows", n)
		}
	}
}

func TestAnswersJoinTheEmbeddingsInTheirFolder(t *testing.T) {
	input := csv(t, "a,b; b,c; c,d; d,a")
	out := embedSmall(t, input)
	before := out.vectors()
	for _, command := range []string{"similar", "cluster", "outliers", "predict", "similar"} {
		publishTo(t, out.dir, command, out.dir)
	}
	try(t, "similar", out.dir, "-k", "1", "-o", out.dir).expect(t, 73, "k was 10 and is now 1")
	after := publishTo(t, out.dir, "similar", out.dir, "-k", "1", "--overwrite")
	expectSameVectors(t, before, out.vectors())
	if len(after.Files) != len(out.Files)+4 || after.Space != out.Space || after.Command != "embed" ||
		len(storedAnswers[string](t, out.dir, output.Neighbors)) != 4 {
		t.Errorf("the manifest is now %+v", after.Manifest)
	}
	rerun := []string{"embed", "--dim", "16", "--length", "20", "--epochs", "1", input, "-o", out.dir}
	for _, args := range [][]string{rerun, {"cluster", out.dir, "-o", out.dir}} {
		if got := try(t, args...); !strings.Contains(got.stdout, "Already done") {
			t.Errorf("%s again: %+v", args[0], got)
		}
	}
	try(t, append(rerun, "--seed", "2", "--overwrite")...).expect(t, 0)
	if stale := storedAnswers[string](t, out.dir, output.Neighbors); len(stale) > 0 {
		t.Error("the neighbours of the old vectors are still there")
	}
}

func TestNoUseSpoilsATableOfEmbeddings(t *testing.T) {
	one, other := embedSmall(t, csv(t, "a,b; b,c")), embedSmall(t, csv(t, "x,y"))
	before := other.vectors()
	try(t, "similar", one.dir, "-o", other.dir, "--overwrite").expect(t, 73, "never replaces")
	try(t, "similar", other.dir, "-o", other.dir+"/embeddings", "--overwrite").expect(t, 73, "spoil")
	for _, target := range []string{"run.json", "_SUCCESS", other.Files[0].Path, "embeddings/x.csv", "."} {
		try(t, "export", other.dir, "--to", "csv", "-o", filepath.Join(other.dir, target), "--overwrite").expect(t, 73)
	}
	expectSameVectors(t, before, other.vectors())

	near := publish(t, "similar", one.dir)
	try(t, "cluster", other.dir, "-o", near.dir).expect(t, 73, "other vectors")
	if replaced := publishTo(t, near.dir, "cluster", other.dir, "--overwrite"); len(replaced.Files) != 1 || replaced.Space != other.Space {
		t.Error(replaced.Manifest)
	}
}

func TestUsesExplainWhatIsWrong(t *testing.T) {
	input := csv(t, "Valjean,Cosette; Cosette,Marius")
	out := embedSmall(t, input)
	strangers := file(t, "labels.csv", "id,label,src,dst\nvaljean,a,valjean,cosette\ncosette,b,cosette,marius\n")
	for line, want := range map[string]struct {
		code   int
		phrase string
	}{
		"similar OUT Valjaen":                       {65, `did you mean "Valjean"?`},
		"analogy OUT Valjean Cosette Mariu":         {65, `did you mean "Marius"?`},
		"eval nodes OUT --labels STRANGERS":         {65, `none of its 2 ids matches a row`},
		"eval graphs OUT --labels STRANGERS":        {65, `did you mean "Valjean"?`},
		"predict OUT --exclude STRANGERS":           {65, "no edge joins two ids"},
		"predict OUT --pairs STRANGERS":             {65, "did you mean"},
		"eval triples OUT --test STRANGERS":         {66, "--method transe"},
		"similar OUT":                               {64, "give some ids"},
		"similar OUT Marius -k 0":                   {64, "k must"},
		"similar OUT Marius --among item":           {64, "no node types"},
		"similar OUT Marius --overwrite":            {64, "does not use --overwrite"},
		"predict OUT --labels STRANGERS -k 3":       {64, "does not use --top"},
		"predict OUT --head Marius":                 {64, "--via"},
		"cluster OUT --src a":                       {64, "does not use --src"},
		"eval nodes OUT --labels x --min mrr=1":     {64, "micro_f1, macro_f1"},
		"eval nodes OUT --labels x --train-share 1": {64, "train share"},
		"eval nodes OUT --labels x":                 {66, "x"},
		"export OUT -o vectors.xls":                 {64, "--to"},
		"similar OUT/absent Marius":                 {66, "absent"},
		"eval":                                      {64, "nodes, graphs"},
		"eval node":                                 {64, "node"},
	} {
		t.Run(line, func(t *testing.T) {
			try(t, strings.Fields(strings.NewReplacer("OUT", out.dir, "STRANGERS", strangers).Replace(line))...).expect(t, want.code, want.phrase)
		})
	}
	try(t, "similar", publish(t, "walk", input).dir, "Marius").expect(t, 66, "has no embeddings/")

	table := filepath.Join(out.dir, out.Files[0].Path)
	must(t, os.Link(table, table+".copy"))
	try(t, "similar", out.dir, "Marius").expect(t, 65, "does not list")
	must(t, os.Remove(table))
	try(t, "similar", out.dir, "Marius").expect(t, 66, "unfinished or damaged")
	must(t, os.Remove(filepath.Join(out.dir, output.SuccessName)))
	try(t, "similar", out.dir, "Marius").expect(t, 66, "unfinished", output.SuccessName)
	try(t, "similar", out.dir+"/embeddings", "Marius").expect(t, 66, "unfinished")
	begun := t.TempDir()
	fileIn(t, begun, "_work/walkbeam/shards/x", "")
	try(t, "similar", begun, "Marius").expect(t, 66, "unfinished")
}

func TestPlantedAnalogiesAreSolved(t *testing.T) {
	// Each node is one of six roles in one of twelve lands, and is linked to those that share either.
	var rows []string
	name := func(land, role int) string { return fmt.Sprintf("land%d-role%d", land, role) }
	for a := range 72 {
		for b := range a {
			if a/6 == b/6 || a%6 == b%6 {
				rows = append(rows, name(a/6, a%6)+","+name(b/6, b%6))
			}
		}
	}
	out := publish(t, "embed", csv(t, strings.Join(rows, "; ")), "--dim", "32")
	for i := range 36 {
		land, other, role, next := i%12, (i+1+i/12)%12, i%6, (i+1+i/12)%6
		got := asked[answerRows[string]](t, "analogy", out.dir, name(land, role), name(land, next), name(other, role), "-k", "1").Predictions
		if got[0].ID != name(other, next) {
			t.Errorf("%v, want %s", got, name(other, next))
		}
	}
}

func TestRecommendationsAreNewItemsOfTheUsersTaste(t *testing.T) {
	june, _, clicked := clicksByTaste(t)
	out := embedSmall(t, june, "--src-type", "user", "--dst-type", "item")
	publishTo(t, out.dir, "predict", out.dir, "--for", "user", "--among", "item", "--exclude", june, "-k", "50")
	rows, found, later := storedAnswers[int64](t, out.dir, output.Predictions), 0, 0
	for _, row := range rows {
		month := clicked[[2]int64{row.ID, row.Neighbor}]
		if found += month / 2; row.Type != "user" || row.NeighborType != "item" || month == 1 {
			t.Fatal(row)
		}
	}
	for _, month := range clicked {
		later += month / 2
	}
	if len(rows) != 400*50 || found < later*7/10 {
		t.Errorf("%d rows, with %d of %d later clicks", len(rows), found, later)
	}

	// The columns are known by the names that they had in the input, and the way back is known too.
	swapped := file(t, "seen.csv", fmt.Sprintf("what,who\n%d,0\n", rows[0].Neighbor))
	for _, args := range [][]string{{"user:0", "--among", "item"}, {fmt.Sprint("item:", rows[0].Neighbor), "--among", "user"}} {
		all := asked[answerRows[int64]](t, append([]string{"predict", out.dir, "-k", "999"}, args...)...).Predictions
		rest := asked[answerRows[int64]](t, append([]string{"predict", out.dir, "-k", "999", "--exclude", swapped}, args...)...).Predictions
		if len(rest) != len(all)-1 {
			t.Errorf("%s: %d answers of %d", args[0], len(rest), len(all))
		}
	}
	scored := asked[answerRows[int64]](t, "predict", out.dir, "--pairs", swapped).Predictions
	if len(scored) != 1 || scored[0].Neighbor != rows[0].Neighbor ||
		fmt.Sprintf("%.4f", scored[0].Score) != fmt.Sprintf("%.4f", rows[0].Score) {
		t.Errorf("%v, want %v", scored, rows[0])
	}
	withNew := file(t, "pairs.csv", "who,what\n1,1\n1,99999\n")
	try(t, "predict", out.dir, "--pairs", withNew).expect(t, 65, "item:99999", "--max-bad-rows")
	try(t, "predict", out.dir, "--pairs", withNew, "--max-bad-rows", "1").expect(t, 0, "skipped")
}

func TestLabelsArePredictedForTheOthers(t *testing.T) {
	edges, _ := communities(t, 200, 4)
	out, single, several := embedSmall(t, edges), "id,label\n", ""
	for i := range 100 {
		single, several = single+fmt.Sprintf("%d,c%d\n", i, i%4), several+fmt.Sprintf("%d,half%d\n", i, i%2)
	}
	for _, classifier := range []string{"logistic", "rbf", "linear", "network"} {
		rows := asked[answerRows[int64]](t, "predict", out.dir, "--labels", file(t, "labels.csv", single), "--classifier", classifier).Predictions
		wrong := slices.ContainsFunc(rows, func(r answerRow[int64]) bool { return r.ID < 100 || r.Label != fmt.Sprint("c", r.ID%4) })
		if len(rows) != 100 || wrong {
			t.Errorf("%s: %v", classifier, rows)
		}
	}
	both := file(t, "labels.csv", single+several)
	t.Setenv("WALKBEAM_LABELS", both) // It may be there for eval, and gives way to the command line.
	if links := asked[answerRows[int64]](t, "predict", out.dir, "107", "-k", "3").Predictions; len(links) != 3 || links[2].Rank != 3 {
		t.Error(links)
	}
	rows := asked[answerRows[int64]](t, "predict", out.dir, "107", "--labels", both).Predictions
	if len(rows) != 2 || rows[0].Label+rows[1].Label != "half1c3" && rows[0].Label+rows[1].Label != "c3half1" {
		t.Error(rows)
	}
	try(t, "predict", out.dir, "--labels", both, "--classifier", "rbf").expect(t, 65, "several labels")
}

func TestClustersAreTheCommunities(t *testing.T) {
	edges, _ := communities(t, 200, 4)
	out := embedSmall(t, edges)
	got := asked[answerRows[int64]](t, "cluster", out.dir, "-k", "4", "--edges", edges)
	for _, row := range got.Clusters {
		if row.Cluster != got.Clusters[row.ID%4].Cluster || row.Cluster < 1 || row.Cluster > 4 {
			t.Fatal(row)
		}
	}
	if text := try(t, "cluster", out.dir, "-k", "4", "--edges", edges).stdout; got.Modularity < 0.65 ||
		!strings.Contains(text, "modularity: 0.") {
		t.Errorf("modularity %g in %s", got.Modularity, text)
	}
}

func TestANodeOfNoCommunityIsAnOutlier(t *testing.T) {
	edges, _ := communities(t, 400, 8)
	out := embedSmall(t, edges, csv(t, "999,0; 999,1; 999,2; 999,3; 999,4; 999,5; 999,6; 999,7"))
	if got := asked[answerRows[int64]](t, "outliers", out.dir).Outliers; len(got) != 10 || got[0].ID != 999 {
		t.Error(got)
	}
	if all := storedAnswers[int64](t, publish(t, "outliers", out.dir).dir, output.Outliers); len(all) != 401 || all[400].Rank != 401 {
		t.Errorf("%d rows", len(all))
	}
}

func TestReportAndExportWriteOneFileAndKeepAnOld(t *testing.T) {
	edges, labels := communities(t, 200, 4)
	out, dir := embedSmall(t, edges), t.TempDir()
	for name, args := range map[string][]string{"r.html": {"report", "--labels", labels, "--points", "150"}, "v.npy": {"export"}} {
		args = append(args, out.dir, "-o", filepath.Join(dir, name))
		try(t, args...).expect(t, 0)
		try(t, args...).expect(t, 73, "--overwrite")
		try(t, append(args, "--overwrite")...).expect(t, 0)
	}
	page, err := os.ReadFile(filepath.Join(dir, "r.html"))
	must(t, err)
	for _, phrase := range []string{"Loss", "Degrees", "Frequency in walks", "micro F1", "modularity", "A sample of 150", `"c3"`} {
		if !strings.Contains(string(page), phrase) {
			t.Errorf("the page lacks %q", phrase)
		}
	}
	must(t, os.Remove(edges))
	try(t, "report", out.dir, "-o", filepath.Join(dir, "moved.html")).expect(t, 0, "--edges")
	try(t, "report", embedSmall(t, csv(t, "a,a")).dir, "-o", filepath.Join(dir, "one.html")).expect(t, 0)
}

func TestOddGraphsAreFoundAmongAThousand(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var rows strings.Builder
	rows.WriteString("graph,src,dst\n")
	for graph := range 1000 { // Trees with a few more edges.
		nodes := 15 + rng.IntN(15)
		for edge := range nodes + 8 {
			node := 1 + edge%(nodes-1)
			fmt.Fprintf(&rows, "g%d,%d,%d\n", graph, node, rng.IntN(node))
		}
	}
	for a := 1; a < 20; a++ {
		fmt.Fprintf(&rows, "odd star,0,%d\nodd pairs,%d,-%d\n", a, a, a)
		for b := range a {
			fmt.Fprintf(&rows, "odd clique,%d,%d\nodd twin,%d,%d\n", a, b, a, b)
		}
	}
	out := publish(t, "embed-graphs", file(t, "graphs.csv", rows.String()), "--anon-length", "5")
	for _, row := range asked[answerRows[string]](t, "outliers", out.dir, "-k", "4").Outliers {
		if !strings.HasPrefix(row.ID, "odd") {
			t.Errorf("%v is among the four oddest", row)
		}
	}
}

func TestSpacesAroundALabelDoNotMakeAnother(t *testing.T) {
	out := publish(t, "embed", csv(t, strings.Join(ring(40), "; ")), "--dim", "8")
	clean, spaced := "id,label\n", "id,label\n"
	for node := range 40 {
		label := []string{"low", "high"}[node/20]
		clean += fmt.Sprintf("%d,%s\n", node, label)
		spaced += fmt.Sprintf("%d,%s%s\n", node, label, []string{"", " ", "\u00a0"}[node%3])
	}
	type score struct {
		MicroF1 float64 `json:"micro_f1"`
	}
	want := asked[score](t, "eval", "nodes", out.dir, "--labels", file(t, "labels.csv", clean))
	if got := asked[score](t, "eval", "nodes", out.dir, "--labels", file(t, "labels.csv", spaced)); got != want || want.MicroF1 == 0 {
		t.Errorf("the score is %v, want %v", got, want)
	}
}
