package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/pipelines"
)

func inspect(t *testing.T, args ...string) (found pipelines.Inspection) {
	t.Helper()
	got := try(t, append([]string{"inspect", "--json"}, args...)...)
	got.expect(t, 0)
	must(t, json.Unmarshal([]byte(got.stdout), &found))
	return found
}

func TestInspectSeesWhatEmbedDoes(t *testing.T) {
	input := csv(t, "hub,a,2; hub,b,1; hub,b,4; c,c,1; y,z,0; a,,1")
	args := []string{input, "--directed", "--max-bad-rows", "1"}
	found := inspect(t, args...)
	if out := publish(t, append([]string{"embed"}, args...)...); found.Facts != out.Facts {
		t.Errorf("inspect finds %+v, and embed %+v", found.Facts, out.Facts)
	}
	got := []any{found.Components, found.DeadEnds, found.Isolated, found.Loops, found.Hubs, found.FirstRows[0]}
	want := []any{
		int64(4), int64(2), int64(2), int64(1),
		[]pipelines.Hub{{ID: "hub", Degree: 2}, {ID: "c", Degree: 1}}, pipelines.Row{Src: "hub", Dst: "a", Weight: new(2.0)},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("inspect finds %v, want %v", got, want)
	}
	if beside, err := os.ReadDir(filepath.Dir(input)); err != nil || len(beside) != 1 {
		t.Errorf("inspect left %v beside its input: %v", beside, err)
	}
}

func TestInspectPrintsIDsAsText(t *testing.T) {
	got := try(t, "inspect", file(t, "clicks.csv", "user,item,at\n7,\x1b[2J,1\n"), "--src-type", "user", "--dst-type", "item")
	for _, phrase := range []string{`column "user": its position`, `"user:7"`, `"item:\x1b[2J"`, `"item": 1`, "Memory"} {
		if !strings.Contains(got.stdout, phrase) {
			t.Errorf("no %s in %s%s", phrase, got.stdout, got.stderr)
		}
	}
}

func TestInspectEstimatesTheOutput(t *testing.T) {
	input := file(t, "edges.csv", "src,dst,relation\n"+strings.Join(ring(2000), ",knows\n")+",likes\n")
	for _, method := range []string{"--walks=1", "--method=line", "--method=transe"} {
		args := []string{input, "--dim", "64", method}
		out, found, size := publish(t, append([]string{"embed", "--epochs", "1"}, args...)...), inspect(t, args...), 0.0
		for _, file := range out.Files {
			size += float64(file.Bytes)
		}
		if estimate := float64(found.Needs.Output); estimate < 0.9*size || estimate > 1.1*size || found.Facts != out.Facts {
			t.Errorf("%s: inspect finds %.0f bytes and %+v, and embed %.0f and %+v", method, estimate, found.Facts, size, out.Facts)
		}
	}
}

func TestInspectReadsTriples(t *testing.T) {
	found := inspect(t, file(t, "facts.tsv", "a\tknows\tb\na\tlikes\tb\n"), "--method", "transe")
	if want := (pipelines.Row{Src: "a", Relation: "knows", Dst: "b"}); found.FirstRows[0] != want || found.Nodes != 2 || found.Edges != 2 {
		t.Errorf("inspect finds %+v in %+v", found.Facts, found.FirstRows)
	}
}

func TestInspectRefusesWhatEmbedDoes(t *testing.T) {
	try(t, "inspect", csv(t, "a,b"), "--relation", "kind").expect(t, 64, "--relation")
	try(t, "inspect", csv(t, "a,b,1; b,c,-1")).expect(t, 65, "line 3")
	try(t, "inspect", csv(t, "a,b"), "--dim", "0").expect(t, 64, "dim must")
	try(t, "inspect", file(t, "empty.csv", "src,dst\n")).expect(t, 66, "no edges were read")
}
