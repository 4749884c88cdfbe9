// Package pipelines has whole jobs: each reads its input, runs walkbeam's transforms on a Beam
// runner, and publishes an output folder.
//
// A job is two pipelines. The first reads the input and fingerprints it, so that a rerun that is
// already done, or must be refused, ends before the long second one starts.
package pipelines

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/digest"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/source"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/matrix"
	"github.com/walkbeam/walkbeam/transforms/stage"
)

// Version is walkbeam's version.
const Version = output.Version

// Job is what every job is told. None of it but the input's content changes the result.
type Job struct {
	Inputs    []string // Files, folders and globs. Required.
	Output    string   // The folder to publish. Required.
	Work      string   // Where intermediate files go; by default _work/ in the output.
	Runner    Runner
	Overwrite bool // Whether to replace an output of other input or settings.
}

// Result is a finished job.
type Result struct {
	*output.Manifest
	AlreadyDone bool // The output was there from the same input and settings, and is unchanged.
}

func (j Job) validate() error {
	if len(j.Inputs) == 0 || j.Output == "" {
		return errors.New("an input and an output are required")
	}
	return j.Runner.validate()
}

// run is a job in progress.
type run struct {
	Job
	files    []source.Input
	folder   *output.Folder
	manifest output.Manifest
}

// steps is what tells one job from another.
type steps struct {
	command string
	subject string // What the input holds, if not edges.
	invalid error

	// reading and making are structs of settings. Those for reading matter only through the digest
	// of what was read.
	reading []any
	making  []any

	read func(context.Context, *run) error // Sets the manifest's inputs, facts and digest.
	make func(context.Context, *run) error // Stages the tables.
}

func (j Job) run(ctx context.Context, s steps) (result *Result, err error) {
	if err := errors.Join(j.validate(), s.invalid); err != nil {
		return nil, fault.Usage.Wrap(err)
	}
	started := time.Now()
	ctx, timings := progress.Timed(ctx)
	r := &run{Job: j, manifest: output.Manifest{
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
	if err := output.CheckApart(ctx, j.Output, j.storedInputs()); err != nil {
		return nil, err
	}
	if r.files, err = source.Find(ctx, j.storedInputs(), output.Owned(j.Output)...); err != nil {
		return nil, nothingRead(cmp.Or(s.subject, "edges"), err)
	}
	if r.folder, err = output.Open(ctx, j.Output, j.Work); err != nil {
		return nil, err
	}
	defer func() { err = r.folder.Close(ctx, err) }()
	forgetStreams, err := r.addStreams(ctx)
	if err != nil {
		return nil, err
	}
	defer forgetStreams()

	if err := s.read(ctx, r); err != nil {
		return nil, err
	}
	if r.folder.Finished {
		changes := r.changes(making)
		if len(changes) == 0 && r.folder.Intact {
			return &Result{r.folder.Old, true}, nil
		}
		if len(changes) > 0 && !j.Overwrite {
			return nil, fault.Exists.Errorf("%s holds the output of another run: %s; --overwrite replaces it", j.Output, strings.Join(changes, ", "))
		}
	}
	if err := s.make(ctx, r); err != nil {
		return nil, err
	}
	if r.manifest.Space, err = fingerprint(r.manifest.Digest, making, r.manifest.Plan); err != nil {
		return nil, err
	}
	r.manifest.Seconds, r.manifest.Stages = progress.Seconds(time.Since(started)), timings()
	progress.Begin(ctx, "Publishing", 0, "")
	if err := r.folder.Commit(ctx, &r.manifest); err != nil {
		return nil, err
	}
	return &Result{Manifest: &r.manifest}, nil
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
	return changes
}

func fingerprint(parts ...any) (string, error) {
	encoded, err := json.Marshal(parts)
	sum := digest.New()
	digest.Add(sum, encoded)
	return sum.String(), err
}

// execute runs the pipeline that build describes, and returns the records that it ends in.
func execute[Record any](ctx context.Context, r *run, name string, build func(beam.Scope) beam.PCollection) ([]Record, error) {
	p, s := beam.NewPipelineWithRoot()
	path := r.folder.Work(name + ".json")
	stage.Save(s, build(s), path)
	if err := r.Runner.Run(ctx, p, r.folder.Work("runner")); err != nil {
		return nil, err
	}
	var records []Record
	if err := storage.ReadJSON(ctx, path, &records); err != nil {
		return nil, fault.Temporary.Errorf("the runner ended without a result: %s", err.Error())
	}
	return records, nil
}

// nothingRead says what it means for a job that its input is missing.
func nothingRead(subject string, err error) error {
	if fault.KindOf(err) == fault.NoInput {
		return fmt.Errorf("no %s were read: %w", subject, err)
	}
	return err
}

func noteBadRows(ctx context.Context, count int64, last string) {
	if count > 0 {
		progress.Notice(ctx, "bad rows skipped: %d; the last was %s", count, last)
	}
}
