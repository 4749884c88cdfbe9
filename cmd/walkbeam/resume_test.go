package main

import (
	"context"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/s3test"
	"github.com/walkbeam/walkbeam/io/storage"
)

// stopInTraining runs a job in this process, and ends it as SIGTERM does once a third of the training is done.
func stopInTraining(t *testing.T, args ...string) {
	t.Helper()
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	ctx = progress.With(ctx, &progress.Tracker{OnNotice: func(string) {}, OnStage: func(stage *progress.Stage) {
		go func() {
			for stage.Name == "Training" && ctx.Err() == nil {
				if time.Sleep(100 * time.Microsecond); stage.Done.Load() > stage.Total/3 {
					cancel(signalError{syscall.SIGTERM})
				}
			}
		}()
	}})
	if code := run(ctx, append(slices.Clone(args), "--quiet"), io.Discard, io.Discard); code != 128+int(syscall.SIGTERM) {
		t.Fatalf("%q: exit %d", args, code)
	}
}

func resumableJobs(t *testing.T) map[string][]string {
	edges, triples := edgesFile(t, ring(1000)), triplesFile(t, ring(1000))
	return map[string][]string{
		"node2vec":   {"embed", edges, "--dim", "16", "--epochs", "2"},
		"line":       {"embed", edges, "--dim", "16", "--method", "line", "--samples", "3000000"},
		"transe":     {"embed", triples, "--dim", "16", "--method", "transe", "--valid", triples},
		"partitions": {"embed", triples, "--dim", "16", "--method", "transe", "--partitions", "2"},
	}
}

func TestAStoppedRunCarriesOnToTheSameBits(t *testing.T) {
	for name, job := range resumableJobs(t) {
		t.Run(name, func(t *testing.T) {
			unbroken, out := publish(t, job...), t.TempDir()
			stopInTraining(t, append(job, "-o", out)...)
			resumed := publishTo(t, out, job...)
			if !strings.Contains(resumed.stderr, "training carries on") {
				t.Errorf("the run started again: %s", resumed.stderr)
			}
			if !reflect.DeepEqual(resumed.vectors(), unbroken.vectors()) || !slices.Equal(resumed.LossCurve, unbroken.LossCurve) {
				t.Error("the vectors or the losses are not those of an unbroken run")
			}
			wantOnly(t, out, embeddedIDs(t, unbroken.dir))
		})
	}
}

func TestDamagedWorkIsMadeAgain(t *testing.T) {
	jobs := resumableJobs(t)
	for _, job := range [][]string{jobs["node2vec"], append(jobs["node2vec"], "--partitions", "2")} {
		unbroken := publish(t, job...)
		for _, spared := range []string{"nothing", "receipt", "ended"} {
			out := t.TempDir()
			stopInTraining(t, append(job, "-o", out)...)
			for path, content := range filesIn(t, out) {
				if damaged := []byte(content); !strings.Contains(path, spared) {
					damaged[len(damaged)/2] ^= 1
					must(t, os.WriteFile(filepath.Join(out, path), damaged, 0o666))
				}
			}
			rerun := publishTo(t, out, job...)
			if !strings.Contains(rerun.stderr, "is damaged") || !reflect.DeepEqual(rerun.vectors(), unbroken.vectors()) {
				t.Errorf("%q: the vectors are not those of an unbroken run, or no damage was found: %s", job, rerun.stderr)
			}
		}
	}
}

func TestFinishedWalksAreNotWalkedAgain(t *testing.T) {
	job, out := resumableJobs(t)["node2vec"], t.TempDir()
	stamps := func() (all []string) {
		paths, _ := filepath.Glob(out + "/_work/*/kept/*/walks/*")
		for _, path := range paths {
			stamp, err := storage.Stamp(t.Context(), path)
			must(t, err)
			all = append(all, stamp)
		}
		return all
	}
	stopInTraining(t, append(job, "-o", out)...)
	first := stamps()
	if stopInTraining(t, append(job, "-o", out)...); len(first) == 0 || !slices.Equal(stamps(), first) {
		t.Errorf("the files of walks were %q, and are %q", first, stamps())
	}
}

func TestWorkIsNotReusedForOtherInputOrSettings(t *testing.T) {
	job := resumableJobs(t)["node2vec"]
	for _, other := range [][]string{append(slices.Clone(job), "--seed", "2"), slices.Concat(job[:1], []string{edgesFile(t, ring(1000)[1:])}, job[2:])} {
		out := t.TempDir()
		stopInTraining(t, append(job, "-o", out)...)
		rerun := publishTo(t, out, other...)
		if wantOnly(t, out, embeddedIDs(t, out)); !reflect.DeepEqual(rerun.vectors(), publish(t, other...).vectors()) {
			t.Errorf("%q has other vectors after a stopped run", other)
		}
	}
}

// The work folder is on a server of the test's, which changes the input while the run writes its first shard.
func TestInputThatChangesDuringTheRunPublishesNothing(t *testing.T) {
	server, edges := s3test.Start(t), csv(t, "a,b; b,c")
	out := publish(t, "embed", csv(t, "a,b")).dir
	first := filesIn(t, out)
	change := sync.OnceFunc(func() { fileIn(t, filepath.Dir(edges), filepath.Base(edges), "src,dst\na,b\nb,d\n") })
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodPut {
			change()
		}
		store.ServeHTTP(w, r)
	})
	try(t, "embed", edges, "-o", out, "--overwrite", "--work", server.Root).expect(t, 75, edges, "changed while it was read")
	if !maps.Equal(filesIn(t, out), first) {
		t.Error("the output changed")
	}
}
