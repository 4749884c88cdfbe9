package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/pipelines"
)

func TestHelpVersionAndCompletion(t *testing.T) {
	for args, phrase := range map[string]string{
		"--version":                   pipelines.Version,
		"embed --help":                "walkbeam embed edges.parquet -o out/",
		"completion bash":             "__start_walkbeam",
		"__complete embed --runner p": "prism",
	} {
		if got := try(t, strings.Fields(args)...); got.code != 0 || !strings.Contains(got.stdout, phrase) {
			t.Errorf("%s: exit %d, and no %q in %q", args, got.code, phrase, got.stdout)
		}
	}
}

func TestResultsAndProgressHaveTheirOwnStreams(t *testing.T) {
	job := []string{"embed", csv(t, "a,b; b,c"), "-o", filepath.Join(t.TempDir(), "out")}
	got := try(t, job...)
	if got.expect(t, 0, "Training\n"); !strings.Contains(got.stdout, "3 nodes with string ids, 2 edges") || strings.Contains(got.stderr, "\x1b") {
		t.Errorf("the run printed %q and %q", got.stdout, got.stderr)
	}
	if quiet := try(t, append(job, "--quiet")...); quiet != (outcome{}) {
		t.Errorf("a quiet run gave %+v", quiet)
	}
}

func TestTheBarShowsRateAndTimeLeft(t *testing.T) {
	stage := &progress.Stage{Name: "Training", Unit: "tokens", Total: 8e6}
	stage.Done.Store(2e6)
	if share, figures := measure(stage, 4*time.Second); share != 0.25 || figures != " 25%, 500k tokens/s, 12s left" {
		t.Errorf("a quarter in 4 s shows as %g and %q", share, figures)
	}
}

func TestASignalStopsTheRunAndPublishesNothing(t *testing.T) {
	for runner, signal := range map[string]syscall.Signal{"direct": syscall.SIGINT, "prism": syscall.SIGTERM} {
		dir := filepath.Join(t.TempDir(), "out")
		c := process(t, "embed", csv(t, strings.Join(ring(1000), "; ")), "--epochs", "1000000", "--runner", runner, "-o", dir)
		stderr, err := c.StderrPipe()
		must(t, err)
		must(t, c.Start())
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if lines.Text() == "Training" {
				must(t, c.Process.Signal(signal))
			}
		}
		_ = c.Wait() // The exit code says more than the error.
		if code := c.ProcessState.ExitCode(); code != 128+int(signal) {
			t.Errorf("%s: exit %d after %v", runner, code, signal)
		}
		if _, err := os.Stat(filepath.Join(dir, "embeddings")); err == nil {
			t.Errorf("%s: a stopped run published its table", runner)
		}
	}
}
