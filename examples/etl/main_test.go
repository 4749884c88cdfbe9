package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheChainRunsFromAnotherModule(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	root, err := filepath.Abs("../..")
	must(err)
	source, err := os.ReadFile("main.go")
	must(err)
	const users = 40
	var events strings.Builder
	for i := range 3 * users {
		fmt.Fprintf(&events, `{"user":"%d","item":"%d","action":"%s"}`+"\n", i%users, i%7, []string{"buy", "view", "view"}[i/users])
	}
	must(os.WriteFile(filepath.Join(dir, "main.go"), source, 0o666))
	must(os.WriteFile(filepath.Join(dir, "events.jsonl"), []byte(events.String()), 0o666))
	for _, args := range [][]string{
		{"mod", "init", "example.com/etl"}, {"work", "init", ".", root}, {"run", ".", "events.jsonl", "work", "features.jsonl"},
	} {
		c := exec.CommandContext(t.Context(), "go", args...)
		c.Dir = dir
		if said, err := c.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v: %s", args, err, said)
		}
	}

	features, err := os.ReadFile(filepath.Join(dir, "features.jsonl"))
	must(err)
	nodes := map[string]bool{}
	for line := range strings.Lines(string(features)) {
		var row struct {
			Node              string
			Events, Purchases int
			Embedding         []float32
		}
		if must(json.Unmarshal([]byte(line), &row)); row.Events != 3 || row.Purchases != 1 || len(row.Embedding) != 16 {
			t.Errorf("a row is %s", line)
		}
		nodes[row.Node] = true
	}
	if len(nodes) != users {
		t.Errorf("%d users have features, want %d", len(nodes), users)
	}
}
