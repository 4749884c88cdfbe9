package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// facts writes rows such as "a,p,b; b,q,c" below the header head,relation,tail.
func facts(t *testing.T, rows string) string {
	t.Helper()
	return file(t, "triples.csv", "head,relation,tail\n"+strings.ReplaceAll(rows, "; ", "\n")+"\n")
}

// edgeJob returns the command line that embeds rows such as "a,b" by LINE, or by TransE under two relations.
func edgeJob(t *testing.T, method string, rows []string, flags ...string) []string {
	t.Helper()
	input := csv(t, strings.Join(rows, "; "))
	if method == "transe" {
		var triples []string
		for _, row := range rows {
			ends := strings.Split(row, ",")
			triples = append(triples, fmt.Sprintf("%s,r%d,%s", ends[0], ends[1][len(ends[1])-1]%2, ends[1]))
		}
		input = facts(t, strings.Join(triples, "; "))
	}
	return slices.Concat([]string{"embed", input, "--method", method}, flags)
}

func eachEdgeMethod(t *testing.T, test func(t *testing.T, method string)) {
	for _, method := range []string{"line", "transe"} {
		t.Run(method, func(t *testing.T) { test(t, method) })
	}
}

func expectLength(t *testing.T, want float64, vector []float32) {
	t.Helper()
	if got := matrix.Length(vector); math.Abs(got-want) > 1e-5 {
		t.Errorf("a vector has length %g, want %g", got, want)
	}
}

func TestEdgeMethodsStayFiniteOrSayThatTheyDiverged(t *testing.T) {
	eachEdgeMethod(t, func(t *testing.T, method string) {
		job := edgeJob(t, method, []string{"a,b,3", "a,c,1", "c,d,4"}, "--epochs", "1000")
		one := publish(t, append(job, "--threads", "1")...)
		if one.Loss == nil || !(*one.Loss >= 0 && *one.Loss < one.LossCurve[0]) {
			t.Errorf("the loss curve is %v", one.LossCurve)
		}
		expectSameVectors(t, one.vectors(), publish(t, append(job, "--threads", "64")...).vectors())
		refuse(t, 1, append(job, "--learning-rate", "1e6"), "diverged")
	})
}

func TestEdgeMethodsGiveTheSameBits(t *testing.T) {
	eachEdgeMethod(t, func(t *testing.T, method string) {
		for _, nodes := range []int{1000, 20_000} { // The larger has more lanes than most machines have cores.
			rows, flags := ring(nodes), []string{"--epochs", "2", "--dim", "24", "--negatives", "8"}
			job := edgeJob(t, method, rows, flags...)
			want := inProcess(t, append(job, "--threads", "1")...)
			rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			for _, got := range []*published{
				inProcess(t, append(job, "--threads", "2")...),
				inProcess(t, append(job, "--threads", "16")...),
				publish(t, append(job, "--runner", "prism")...),
				publish(t, append(edgeJob(t, method, rows[:700], flags...), edgeJob(t, method, rows[700:])[1])...),
			} {
				if expectSameVectors(t, want.vectors(), got.vectors()); method == "transe" {
					expectSameVectors(t, want.table(output.Relations), got.table(output.Relations))
				}
			}
			if sameVectors(want.vectors(), publish(t, append(job, "--seed", "2")...).vectors()) {
				t.Error("another seed gives the same vectors")
			}
		}
	})
}

func TestEdgeMethodsKeepRareNodes(t *testing.T) {
	rows := []string{"r,a", "a,b", "b,a"}
	for _, job := range [][]string{edgeJob(t, "line", rows, "--directed", "--samples", "1"), edgeJob(t, "transe", rows, "--epochs", "1")} {
		p := publish(t, job...)
		p.expectIDs(ids.String, "a", "b", "r")
		p.expectZero()
	}
	for _, weights := range []string{"a,b,1e9; c,d,1", "a,b,1e308; a,c,1e308; c,d,1e-300"} {
		p := publish(t, "embed", csv(t, weights), "--method", "line")
		p.expectIDs(ids.String, "a", "b", "c", "d")
		p.expectZero()
	}
}

func TestLINEJoinsHalvesOfLengthOne(t *testing.T) {
	job := []string{"embed", csv(t, "a,b,1; b,c,2; c,a,1; c,d,1; y,z,0"), "--method", "line", "--dim", "10", "--samples", "5000"}
	for _, refine := range []bool{true, false} {
		p := publish(t, append(job, fmt.Sprint("--refine=", refine))...)
		if p.expectZero("y", "z"); p.Refined != refine || p.Samples != 5000 {
			t.Errorf("the manifest is %+v", p.Manifest)
		}
		expectLength(t, 1, p.vectors()["d"][:5])
		expectLength(t, 1, p.vectors()["d"][5:])
	}
	for _, flags := range [][]string{{"--order", "1"}, {"--order", "2"}, {"--normalize"}, {"--directed"}} {
		expectLength(t, 1, publish(t, slices.Concat(job, flags)...).vectors()["d"])
	}
	directed := append(slices.Clone(job), "--directed")
	expectSameVectors(t, publish(t, append(directed, "--order", "2")...).vectors(), publish(t, directed...).vectors())
}

func TestTriplesRepeatOnlyWhenAllThreeColumnsDo(t *testing.T) {
	p := publish(t, "embed", facts(t, "a,p,b; b,p,a; a,q,b; a,p,b"), "--method", "transe")
	if want := (output.Rows{Read: 4, Used: 3, Repeats: 1}); p.Rows != want || p.Edges != 3 || p.Relations != 2 || !p.Directed || p.Norm != 1 {
		t.Errorf("the manifest is %+v", p.Manifest)
	}
}

func TestEntitiesAndRelationsAreNumberedApart(t *testing.T) {
	p := publish(t, "embed", facts(t, "a,p,b; b,q,c; c,q,p"), "--method", "transe", "--norm", "2", "--dim", "8", "--loss", "margin")
	p.expectIDs(ids.String, "a", "b", "c", "p")
	relations := p.table(output.Relations)
	if len(relations) != 2 || len(relations["q"]) != 8 || slices.Equal(relations["p"], p.vectors()["p"]) || p.Norm != 2 {
		t.Errorf("the relations are %v, and the norm is %d", relations, p.Norm)
	}
	expectLength(t, 1, p.vectors()["p"])
}

func TestTriplesAreReadInEveryLayout(t *testing.T) {
	type typed struct {
		Tail     int64  `parquet:"tail"`
		Relation string `parquet:"relation"`
		Head     int32  `parquet:"head"`
	}
	job := []string{"embed", "--method", "transe", "--dim", "4", "--epochs", "2"}
	want := publish(t, append(job, facts(t, "1,p,2; 2,q,3"))...)
	want.expectIDs(ids.Int64, "1", "2", "3")
	for _, input := range [][]string{
		{file(t, "plain.tsv", "1\tp\t2\n2\tq\t3\n")},
		{file(t, "spaces.txt", "1 p 2\n2 q 3\n")},
		{file(t, "other.csv", "Tail;Weight;HEAD;Relation\r\n2;0;1;p\r\n\r\n3;5;2;q\r\n")},
		{file(t, "usual.csv", "subject,predicate,object\n1,p,2\n2,q,3\n")},
		{file(t, "named.csv", "src,dst,kind\n1,2,p\n2,3,q\n"), "--relation", "kind"},
		{file(t, "last.csv", "1,2,p\n2,3,q\n"), "--relation", "3"},
		{parquetIn(t, t.TempDir(), "typed.parquet", []typed{{2, "p", 1}, {3, "q", 2}})},
	} {
		got := publish(t, slices.Concat(job, input)...)
		if got.Digest != want.Digest {
			t.Errorf("%s is read as %+v", filepath.Base(input[0]), got.Facts)
		}
	}
	for _, rows := range []string{"a\tp\tb\nb\tq\tc\n", "a\tp\tb\na\tp\tc\n", "1\t7\t2\n2\t7\t3\n"} {
		if p := publish(t, append(job, file(t, "bare.tsv", rows))...); p.Edges != 2 || p.Nodes != 3 || p.Weighted {
			t.Errorf("%q is read as %+v", rows, p.Facts)
		}
	}
	rdf := file(t, "facts.nt", "<urn:a> <urn:p> <urn:b> .\n<urn:b> <urn:q> <urn:c> .\n")
	if p := publish(t, append(job, rdf)...); p.Edges != 2 || p.Nodes != 3 || p.Relations != 2 {
		t.Errorf("N-Triples are read as %+v", p.Facts)
	}
	users := publish(t, append(job, facts(t, "7,bought,7; 8,saw,7"), "--src-type", "user", "--dst-type", "item")...)
	if users.Nodes != 3 || users.vectors()["item:7"] == nil || users.table(output.Relations)["saw"] == nil {
		t.Errorf("with node types the rows are %v", users.vectors())
	}
}

func TestBadTriplesAreRefused(t *testing.T) {
	type nullable struct {
		Head     string  `parquet:"head"`
		Relation *string `parquet:"relation"`
		Tail     string  `parquet:"tail"`
	}
	null := parquetIn(t, t.TempDir(), "null.parquet", []nullable{{"a", new("p"), "b"}, {"b", nil, "c"}})
	for input, phrases := range map[string][]string{
		csv(t, "a,b; b,c"):                 {"no column for the relation", "--relation"},
		csv(t, "a,b,1; b,c,2"):             {"no column for the relation", "--relation"},
		file(t, "pairs.txt", "1 2\n2 3\n"): {"no column for the relation"},
		facts(t, "a,p,b; b,,c"):            {"line 3", `column "relation"`, "empty"},
		null:                               {"row 2", `column "relation"`, "null"},
	} {
		refuse(t, 65, []string{"embed", input, "--method", "transe"}, phrases...)
	}
	refuse(t, 66, []string{"embed", facts(t, ""), "--method", "transe"}, "were read")
	if p := publish(t, "embed", null, "--method", "transe", "--max-bad-rows", "1"); p.Rows != (output.Rows{Read: 2, Used: 1, Bad: 1}) || p.Nodes != 2 {
		t.Errorf("with one bad row allowed: %+v", p.Facts)
	}
}

func TestMethodsRefuseWhatTheyDoNotUse(t *testing.T) {
	for method, flags := range map[string][]string{
		"node2vec": {"--order=1", "--samples=9", "--relation=3", "--norm=1", "--loss=margin", "--valid=x"},
		"line":     {"--p=2", "--q=2", "--walks=1", "--length=5", "--window=2", "--keep-walks", "--relation=3", "--norm=2", "--valid=x"},
		"transe":   {"--q=2", "--walks=1", "--window=2", "--order=2", "--samples=9", "--weight=3", "--directed", "--repeats=sum", "--refine", "--normalize"},
	} {
		for _, flag := range flags {
			name, _, _ := strings.Cut(flag, "=")
			refuse(t, 64, edgeJob(t, method, ring(3), flag), "--method "+method+" does not use "+name)
		}
	}
	for line, phrase := range map[string]string{
		"line --directed --order 1":    "undirected graphs only",
		"line --directed --order both": "undirected graphs only",
		"line --order 3":               "order must be",
		"line --samples -1":            "samples must be",
		"line --samples 9 --epochs 9":  "give one",
		"line --dim 1":                 "at least 2",
		"transe --norm 3":              "norm must be",
		"transe --loss hinge":          "loss must be",
		"transe --negatives 0":         "negatives must be",
	} {
		words := strings.Fields(line)
		refuse(t, 64, edgeJob(t, words[0], ring(3), words[1:]...), phrase)
	}
}

func TestValidationTriplesSteerTransE(t *testing.T) {
	var rows []string
	for i := range 60 {
		rows = append(rows, fmt.Sprintf("%d,in,%d", i, 100+i%6), fmt.Sprintf("%d,like,%d", i, (i+6)%60))
	}
	job := []string{"embed", facts(t, strings.Join(rows[1:], "; ")), "--method", "transe", "--dim", "16", "--epochs", "200"}
	valid := facts(t, rows[0]+"; 0,in,new") // The new id is a string among integers.
	p := publish(t, append(job, "--valid", valid)...)
	if len(p.ValidMRR) == 0 || slices.Max(p.ValidMRR) < 0.3 || slices.Max(p.ValidMRR) > 0.5 || p.Epochs >= 200 || p.Nodes != 66 {
		t.Errorf("MRR %v after %d epochs, over %d entities", p.ValidMRR, p.Epochs, p.Nodes)
	}
	outcome{stderr: p.stderr}.expect(t, 0, "filtered MRR", "no longer improves", "count as misses: 1")

	try(t, append(job, "--valid", valid, "-o", p.dir)...).expect(t, 0)
	try(t, append(job, "--valid", facts(t, rows[0]), "-o", p.dir)...).expect(t, 73)
	try(t, append(job, "-o", p.dir)...).expect(t, 73, "valid was true")
	refuse(t, 65, append(job, "--valid", facts(t, "x,in,y")), "every validation triple", `"x"`)
	refuse(t, 66, append(job, "--valid", "absent.csv"), "validation triples", "absent.csv")
}
