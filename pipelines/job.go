// Package pipelines has whole jobs: each reads its input, runs walkbeam's transforms on a Beam
// runner, and publishes an output folder.
//
// A job is at least two pipelines. The first reads the input and fingerprints it, so that a rerun that is
// already done, or must be refused, ends before the long part starts, and one that was killed finds its work.
package pipelines

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/walkbeam/walkbeam/internal/io/digest"
	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/model/partition"
	"github.com/walkbeam/walkbeam/pipelines/gate"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/changes"
)

// Version is walkbeam's version.
const Version = output.Version

// Init stands in for [beam.Init]; see [runner.Init]. Call it once, before any job.
func Init() { runner.Init() }

// Job is what every job is told.
type Job struct {
	Inputs    []string // Files, folders and globs. Required.
	Output    string   // The folder to publish. Required.
	Overwrite bool     // Whether to replace an output of other input or settings.

	// From is the output of an earlier run, to carry on from and stay in the space of. It may be Output.
	From string

	// Min stops a run whose input has too few nodes or edges, or whose nodes_kept, the share of From's nodes
	// that are still there, is too low.
	Min gate.Minimums

	Work   string // Where intermediate files go; by default _work/ in the output.
	Runner runner.Runner

	// Memory is the most bytes that each process may keep resident, this one included while the job runs.
	// By default it is the container's limit.
	Memory int64

	// Partitions is the number that the model is cut into, on which the vectors depend. By default it is
	// the least that fits in Memory. With more than one, a graph is built outside memory too.
	Partitions int
}

// Result is a finished job.
type Result struct {
	*output.Manifest
	AlreadyDone bool // The output was there from the same input and settings, and is unchanged.
}

func (j Job) validate(s steps) error {
	switch {
	case len(j.Inputs) == 0 || j.Output == "":
		return errors.New("an input and an output are required")
	case j.From != "" && !s.trains:
		return errors.New("--from is for methods that train")
	case j.Memory < 0:
		return fmt.Errorf("memory must be positive, not %d", j.Memory)
	}
	return errors.Join(partition.Validate(j.Partitions), j.Runner.Validate(), j.Min.Validate(j.Scores(s.command)...), s.invalid)
}

// run is a job in progress.
type run struct {
	Job
	steps
	folder   *output.Folder
	manifest output.Manifest

	files   []source.Input
	stamps  []string // Of files, from before they were read.
	nodeIDs string   // A file with the ids of the nodes that were read, if they are of one graph.

	earlier earlier
	update  *changes.Update // Once the input is compared with From.
}

// steps is what tells one job from another.
type steps struct {
	command string
	subject string // What the input holds, if not edges.
	invalid error
	trains  bool
	options edgetable.Options // How the input is found, and whether its id type is pinned.

	// reading and making are structs of settings. Those for reading matter only through the digest
	// of what was read.
	reading []any
	making  []any

	read func(context.Context, *run) error // Sets the manifest's inputs, facts and digest.
	need func(*run) need                   // Of what was read.
	make func(context.Context, *run) error // Stages the tables.
}

func (j Job) run(ctx context.Context, s steps) (result *Result, err error) {
	if err := j.validate(s); err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	if j.Memory != 0 {
		defer memory.SetLimit(memory.SetLimit(j.Memory))
	}
	if err := (need{}).check(" to read any input"); err != nil {
		return nil, err
	}
	started := time.Now()
	ctx, timings := progress.Timed(ctx)
	r := &run{Job: j, steps: s, manifest: output.Manifest{
		Format: output.FormatVersion, Version: Version, Command: s.command,
		Plan: output.Plan{Partitions: 1, InstructionSet: matrix.InstructionSet()},
	}}
	making, err := output.NewSettings(s.making...)
	if err != nil {
		return nil, err
	}
	if r.manifest.Settings, err = output.NewSettings(append(s.reading, making)...); err != nil {
		return nil, err
	}
	if err := r.findInput(ctx); err != nil {
		return nil, err
	}
	if r.folder, err = output.Open(ctx, j.Output, j.Work); err != nil {
		return nil, err
	}
	defer func() { err = r.folder.Close(ctx, err) }()

	if err := r.plan(r.readInput(ctx, making)); err != nil {
		return nil, err
	}
	if done, err := r.judge(ctx, making); err != nil {
		return nil, err
	} else if done {
		return &Result{r.folder.Old, true}, nil
	}
	if err := r.makeTables(ctx, making); err != nil {
		return nil, err
	}
	r.manifest.Seconds, r.manifest.Stages = progress.Seconds(time.Since(started)), timings()
	progress.Begin(ctx, "Publishing", 0, "")
	if err := r.folder.Commit(ctx, &r.manifest); err != nil {
		return nil, err
	}
	return &Result{Manifest: &r.manifest}, nil
}

// Scores lists what [Job.Min] may name for a command, such as "embed".
func (j Job) Scores(command string) []string {
	scores := []string{"nodes"}
	if command != "train" { // A corpus has no edges.
		scores = append(scores, "edges")
	}
	if j.From != "" {
		scores = append(scores, "nodes_kept")
	}
	return scores
}

// judge decides, once the input is read, whether the run is refused or already done.
func (r *run) judge(ctx context.Context, making output.Settings) (done bool, err error) {
	scores := map[string]float64{"nodes": float64(r.manifest.Nodes), "edges": float64(r.manifest.Edges)}
	if r.update != nil {
		scores["nodes_kept"] = r.manifest.From.NodesKept
	}
	if err := cmp.Or(r.checkIDType(ctx), r.Min.Check(scores)); err != nil || !r.folder.Finished {
		return false, err
	}
	changes := r.changes(making)
	if len(changes) > 0 && !r.Overwrite {
		return false, fault.Exists.Errorf("%s holds the output of another run: %s; --overwrite replaces it", r.Output, strings.Join(changes, ", "))
	}
	return len(changes) == 0 && r.folder.Intact, nil
}

// changes says how this run differs from the one whose output is there.
func (r *run) changes(making output.Settings) []string {
	old, now := r.folder.Old, &r.manifest
	if old.Command != now.Command {
		return []string{fmt.Sprintf("it was written by %s", old.Command)}
	}
	changes := making.Changes(old.Settings)
	if old.Digest != now.Digest {
		changes = append(changes, fmt.Sprintf("the input's content differs (it had %d nodes from %d rows, and has %d from %d)",
			old.Nodes, old.Rows.Used, now.Nodes, now.Rows.Used))
	}
	switch {
	case now.From.Source() == old.From.Source() || now.From.Source() == identity(old): // Or it is asked to carry on from itself.
	case old.From == nil:
		changes = append(changes, "it was trained from scratch")
	default:
		changes = append(changes, "it carried on from what "+old.From.Path+" held then")
	}
	return changes
}

// makeTables takes the long part, or what is left of it.
func (r *run) makeTables(ctx context.Context, making output.Settings) error {
	r.announcePlan(ctx)
	m := &r.manifest
	if err := r.folder.Resume(ctx, fingerprint(m.Version, m.Command, m.Digest, making, m.From.Source(), m.Plan.Partitions)); err != nil {
		return err
	}
	if err := r.make(ctx, r); err != nil {
		return err
	}
	if m.Space = fingerprint(m.Digest, making, m.Plan); r.From != "" {
		return r.inheritSpace()
	}
	return nil
}

// fingerprint digests plain values.
func fingerprint(parts ...any) string {
	sum := digest.New()
	if err := json.NewEncoder(sum).Encode(parts); err != nil {
		panic(err)
	}
	return sum.String()
}
