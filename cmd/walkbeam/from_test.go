package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/internal/s3test"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/model/matrix"
)

func edgesFile(t *testing.T, rows ...[]string) string {
	t.Helper()
	return csv(t, strings.Join(slices.Concat(rows...), "; "))
}

// triplesFile gives each of some rows a relation that follows from its ends.
func triplesFile(t *testing.T, rows ...[]string) string {
	t.Helper()
	text := "head,tail,relation\n"
	for _, row := range slices.Concat(rows...) {
		text += fmt.Sprintf("%s,r%d\n", row, len(row)%2)
	}
	return file(t, "triples.csv", text)
}

// nodeMethods has the flags of each method that trains nodes, at a small size, and how its input is written.
var nodeMethods = map[string]struct {
	flags []string
	input func(*testing.T, ...[]string) string
}{
	"node2vec": {[]string{"--dim", "32"}, edgesFile},
	"plain":    {[]string{"--dim", "32", "--refine=false"}, edgesFile},
	"line":     {[]string{"--dim", "32", "--method", "line"}, edgesFile},
	"transe":   {[]string{"--dim", "32", "--method", "transe", "--epochs", "30"}, triplesFile},
}

// medianCosine compares the vectors of the ids that two tables share.
func medianCosine(a, b map[string][]float32) float32 {
	var cosines []float32
	for id, vector := range a {
		if b[id] != nil {
			cosines = append(cosines, matrix.Cosine(vector, b[id]))
		}
	}
	slices.Sort(cosines)
	return cosines[len(cosines)/2]
}

// nearer counts the rows that are nearer to a than b is.
func nearer(vectors map[string][]float32, a, b string) (count int) {
	for id, vector := range vectors {
		if id != a && matrix.Cosine(vectors[a], vector) > matrix.Cosine(vectors[a], vectors[b]) {
			count++
		}
	}
	return count
}

func TestTwoNightsShareASpace(t *testing.T) {
	for name, m := range nodeMethods {
		t.Run(name, func(t *testing.T) {
			first := publish(t, append([]string{"embed", m.input(t, ring(1000))}, m.flags...)...)
			tonight := append([]string{"embed", m.input(t, ring(1000), []string{"-1,5"})}, m.flags...)
			for _, running := range [][]string{{"--runner", "prism"}, {"--partitions", "3"}} {
				second := publish(t, slices.Concat(tonight, running, []string{"--from", first.dir})...)
				vectors := second.vectors()
				if cosine := medianCosine(first.vectors(), vectors); cosine < 0.99 || nearer(vectors, "-1", "5") > 10 {
					t.Errorf("%s: old rows have a median cosine of %.3f, and %d rows are nearer to -1 than 5 is", running, cosine, nearer(vectors, "-1", "5"))
				}
				if second.Space != first.Space || second.From.NodesKept != 1 || second.From.NodesNew != 1 {
					t.Errorf("%s: the space %s follows %s, from %+v", running, second.Space, first.Space, second.From)
				}
			}
			if publish(t, tonight...).Space == first.Space {
				t.Error("a run from scratch names the same space")
			}
		})
	}
}

// clubs links each node to some others of its club.
func clubs(seed uint64, club []int) (rows []string) {
	rng := rand.New(rand.NewPCG(seed, 1))
	for v := range club {
		for links := 0; links < 6; {
			if other := rng.IntN(len(club)); club[other] == club[v] {
				rows, links = append(rows, fmt.Sprintf("%d,%d", v, other)), links+1
			}
		}
	}
	return rows
}

func TestNodesThatMoveAreFollowedAndThoseThatLeaveAreDropped(t *testing.T) {
	const nodes, count, moved, gone = 600, 6, 30, 12
	club := make([]int, nodes)
	for v := range club {
		club[v] = v % count
	}
	before := clubs(1, club)
	for v := range moved {
		club[v] = (club[v] + 1) % count
	}
	touches := func(row string, from, to int) bool {
		var a, b int
		_, _ = fmt.Sscanf(row, "%d,%d", &a, &b)
		return from <= a && a < to || from <= b && b < to
	}
	after := slices.DeleteFunc(slices.Clone(before), func(row string) bool { return touches(row, 0, moved) })
	after = append(after, slices.DeleteFunc(clubs(2, club), func(row string) bool { return !touches(row, 0, moved) })...)
	after = slices.DeleteFunc(after, func(row string) bool { return touches(row, nodes-gone, nodes) })
	for name, m := range nodeMethods {
		first := publish(t, append([]string{"embed", m.input(t, before)}, m.flags...)...)
		old, now := first.vectors(), publish(t, append([]string{"embed", m.input(t, after), "--from", first.dir}, m.flags...)...).vectors()
		followed := 0
		for v := range moved { // By yesterday's vectors of the others.
			scores := make([]float32, count)
			for other := moved; other < nodes; other++ {
				scores[club[other]] += matrix.Cosine(now[fmt.Sprint(v)], old[fmt.Sprint(other)])
			}
			if slices.Index(scores, slices.Max(scores)) == club[v] {
				followed++
			}
		}
		if followed < moved-1 || len(now) != nodes-gone {
			t.Errorf("%s: %d of %d nodes were followed, among %d rows", name, followed, moved, len(now))
		}
	}
}

func TestTheIDTypeDoesNotFlipUnasked(t *testing.T) {
	first, tonight := publish(t, "embed", csv(t, "1,2; 2,3")), csv(t, "1,2; 2,3; guest,guest2")
	old := filesIn(t, first.dir)
	refuse(t, 65, []string{"embed", tonight, "--from", first.dir}, `"guest"`, "--id-type string")
	try(t, "embed", tonight, "-o", first.dir, "--overwrite").expect(t, 65, `"guest"`, "--id-type string")
	try(t, "embed", tonight, "-o", first.dir).expect(t, 73, `"guest"`)
	if !maps.Equal(filesIn(t, first.dir), old) || first.IDType != "int64" || publish(t, "embed", tonight).IDType != "string" {
		t.Error("the first night changed, or a night alone has the wrong type")
	}
	second := publish(t, "embed", tonight, "--from", first.dir, "--id-type", "string")
	if cosine := matrix.Cosine(first.vectors()["2"], second.vectors()["2"]); cosine < 0.99 || second.From.NodesKept != 1 {
		t.Errorf("the old 2 has a cosine of %.3f with the new, and %g of the nodes were kept", cosine, second.From.NodesKept)
	}
	refuse(t, 65, []string{"embed", csv(t, "1,2"), "--from", second.dir}, "--id-type string")
}

func TestARetriedUpdateInPlace(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, out string) {
		publishTo(t, out, "embed", edgesFile(t, ring(100)))
		update := []string{"embed", edgesFile(t, ring(100), []string{"-1,5"}), "--from", out, "-o", out, "--overwrite"}
		try(t, update...).expect(t, 0)
		updated := filesIn(t, out)
		if again := try(t, update...); again.code != 0 || !strings.Contains(again.stdout, "Already done") {
			t.Errorf("the same update again gave %+v", again)
		}
		update[1] = edgesFile(t, ring(100)[:100])
		try(t, append(update, "--min", "nodes_kept=0.9")...).expect(t, 3, "nodes_kept")
		if !maps.Equal(filesIn(t, out), updated) || !strings.Contains(embeddedIDs(t, out), "-1") {
			t.Error("the output is not that of the first update")
		}
	})
}

func TestAnUpdateIsKnownByWhatItCarriedOnFrom(t *testing.T) {
	yesterday, today := csv(t, "a,b; b,c"), csv(t, "a,b; b,c; c,d")
	first, other := publish(t, "embed", yesterday), publish(t, "embed", yesterday, "--seed", "2")
	update := publish(t, "embed", today, "--from", first.dir)
	try(t, "embed", today, "--from", first.dir, "-o", update.dir).expect(t, 0)
	try(t, "embed", today, "--from", other.dir, "-o", update.dir).expect(t, 73, first.dir)
	try(t, "embed", today, "-o", update.dir).expect(t, 73, first.dir)
	if !reflect.DeepEqual(publish(t, "embed", today, "--from", first.dir, "--threads", "1").vectors(), update.vectors()) {
		t.Error("the same update gives other vectors")
	}
}

func TestFromRefusesWhatCannotStayInItsSpace(t *testing.T) {
	edges := csv(t, "a,b; b,c")
	first := publish(t, "embed", edges)
	for flags, phrase := range map[string]string{"--dim 8": "dim was 128", "--method line": "method was", "--refine=false": "refine was"} {
		refuse(t, 64, append([]string{"embed", edges, "--from", first.dir}, strings.Fields(flags)...), phrase)
	}
	refuse(t, 64, []string{"embed", edges, "--from", publish(t, "walk", edges).dir}, "written by walk")
	refuse(t, 64, []string{"embed-graphs", edges, "--from", first.dir}, "does not use --from")
	refuse(t, 66, []string{"embed", edges, "--from", t.TempDir()}, "no finished output")

	for _, path := range first.Table(first.dir, output.State) {
		whole, err := os.ReadFile(path)
		must(t, err)
		damaged := slices.Clone(whole)
		for i := len(damaged) / 2; i < len(damaged)*3/4; i++ {
			damaged[i] ^= 0x10
		}
		must(t, os.WriteFile(path, damaged, 0o666))
		refuse(t, 65, []string{"embed", edges, "--from", first.dir}, filepath.Base(path), "damaged")
		must(t, os.WriteFile(path, whole, 0o666))
	}
}

func TestTrainCarriesOn(t *testing.T) {
	type session struct {
		Items []int64 `parquet:"items,list"`
	}
	var sessions []session
	for i := range int64(3000) {
		sessions = append(sessions, session{[]int64{i % 50, (i + 1) % 50, (i + 2) % 50}})
	}
	first := publish(t, "train", parquetIn(t, t.TempDir(), "s.parquet", sessions), "--dim", "16")
	sessions = append(sessions, slices.Repeat([]session{{[]int64{4, -1, 6}}}, 60)...)
	second := publish(t, "train", parquetIn(t, t.TempDir(), "s.parquet", sessions), "--dim", "16", "--from", first.dir)
	if vectors := second.vectors(); medianCosine(first.vectors(), vectors) < 0.95 || nearer(vectors, "-1", "5") > 3 || second.Space != first.Space {
		t.Errorf("old rows have a median cosine of %.3f, and %d are nearer to -1 than 5 is", medianCosine(first.vectors(), vectors), nearer(vectors, "-1", "5"))
	}
}

func TestWholeGraphsCarryOn(t *testing.T) {
	var separate, members string
	for g := range 30 {
		for _, row := range ring(5 + g) {
			separate += fmt.Sprintf("%d,%s\n", g, row)
		}
		members += fmt.Sprintf("%d,%d\n%d,%d\n", g, 3*g, g, 3*g+1)
	}
	yesterday, today := file(t, "a.csv", "graph,src,dst\n"+separate), file(t, "b.csv", "graph,src,dst\n-1,0,1\n"+separate)
	for _, method := range []string{"awe", "sum", "virtual"} {
		first := publish(t, "embed-graphs", yesterday, "--method", method, "--dim", "16")
		second := publish(t, "embed-graphs", today, "--method", method, "--dim", "16", "--from", first.dir)
		vectors := second.vectors()
		if delete(vectors, "-1"); !reflect.DeepEqual(vectors, first.vectors()) || second.Space != first.Space {
			t.Errorf("%s: graphs that did not change have other vectors, or another space", method)
		}
	}
	for _, method := range []string{"mean", "virtual"} {
		job := []string{"embed-graphs", "--method", method, "--dim", "16", "--members"}
		first := publish(t, append(job, file(t, "m.csv", "subgraph,node\n"+members), edgesFile(t, ring(100)))...)
		second := publish(t, append(job, file(t, "m.csv", "subgraph,node\n-1,-1\n"+members), edgesFile(t, ring(100), []string{"-1,5"}), "--from", first.dir)...)
		if cosine := medianCosine(first.vectors(), second.vectors()); cosine < 0.99 || len(second.vectors()) != 31 {
			t.Errorf("%s: subgraphs that did not change have a median cosine of %.3f", method, cosine)
		}
	}
}

func TestMinimumsGateAJob(t *testing.T) {
	edges := csv(t, "a,b; b,c")
	publish(t, "walk", edges, "--min", "nodes=3,edges=2")
	refuse(t, 3, []string{"embed", edges, "--min", "nodes=4"}, "nodes is 3")
	refuse(t, 3, []string{"count", edges, "--min", "edges=3"}, "edges is 2")
	refuse(t, 64, []string{"embed", edges, "--min", "nodes_kept=0.5"}, "nodes_kept")
	t.Setenv("WALKBEAM_MIN", "nodes=4\nmicro_f1=0.3\nnodes_kept=0.9")
	refuse(t, 3, []string{"embed", edges}, "nodes is 3")
}
