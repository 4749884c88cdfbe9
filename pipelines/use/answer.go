package use

import (
	"context"
	"fmt"
	"maps"
	"math"
	"strings"
	"time"

	"github.com/walkbeam/walkbeam/internal/io/digest"
	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/resulttable"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/matrix"
)

// Answer is a table that comes of the vectors. A large one is computed only as its parts are read.
type Answer struct {
	Name     string // That of its folder, such as neighbors.
	Parts    resulttable.Parts
	Summary  map[string]any    // Figures about the whole.
	Overview resulttable.Table // If not nil, what a reader would rather see than every row.

	source   *Table
	command  string
	settings any
	read     [][]int32 // What else decides the answer, such as the edges to exclude.
}

// Published is an answer in an output folder.
type Published struct {
	*output.Manifest
	AlreadyDone bool // The table was there from the same vectors and settings, and is unchanged.
}

// Publish writes the answer as a table of an output folder, whole or not at all. That may be the folder
// of the vectors, or one with other answers from them; their tables stay. overwrite replaces an answer of
// other vectors or settings, but never a table of embeddings.
func (a *Answer) Publish(ctx context.Context, path string, overwrite bool) (_ *Published, err error) {
	if err := a.source.protect(path); err != nil {
		return nil, err
	}
	started, vectors := time.Now(), a.source.digest()
	record, err := a.describe(vectors)
	if err != nil {
		return nil, err
	}
	folder, err := output.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	defer func() { err = folder.Close(ctx, err) }()
	m, err := a.manifestIn(folder, path, vectors, overwrite)
	if err != nil {
		return nil, err
	}
	if old, ok := m.Derived[a.Name]; ok {
		changes := append(record.Settings.Changes(old.Settings), "its input differs")
		if len(changes) == 1 && old.Digest == record.Digest {
			return &Published{m, true}, nil
		} else if !overwrite {
			return nil, fault.Exists.Errorf("%s holds another table: %s; --overwrite replaces it",
				storage.Join(path, a.Name), strings.Join(changes[:max(len(changes)-1, 1)], ", "))
		}
	}

	count := 0
	for part, err := range a.Parts {
		if err == nil {
			err = part.Write(ctx, storage.Join(folder.Staged(a.Name), fmt.Sprintf("part-%06d.parquet", count)))
		}
		if err != nil {
			return nil, err
		}
		count, record.Rows = count+1, record.Rows+int64(part.Rows())
	}
	if m.OnlyDerived() {
		m.Command, m.Settings, m.Seconds = a.command, record.Settings, math.Round(time.Since(started).Seconds()*1000)/1000
	}
	m.Files, m.Derived[a.Name] = m.FilesExcept(a.Name), record
	if err := folder.Commit(ctx, m); err != nil {
		return nil, err
	}
	return &Published{Manifest: m}, nil
}

func (e *Table) digest() string {
	sum := digest.New()
	sum.AddIDs(e.IDs)
	digest.Add(sum, memory.Bytes(e.Matrix.Values))
	return sum.String()
}

func (a *Answer) describe(vectors string) (output.Derived, error) {
	settings, err := output.NewSettings(a.settings)
	sum := digest.New()
	digest.Add(sum, fmt.Appendf(nil, "%s %s %s", vectors, a.command, settings))
	for _, numbers := range a.read {
		digest.Add(sum, numbers)
	}
	return output.Derived{Command: a.command, Settings: settings, Digest: sum.String()}, err
}

// manifestIn returns the manifest to add the answer to: a copy of the folder's if that is about the same
// vectors, and otherwise a new one.
func (a *Answer) manifestIn(folder *output.Folder, path, vectors string, overwrite bool) (*output.Manifest, error) {
	old, source := folder.Old, a.source.Manifest
	isSource := old != nil && source != nil && old.Digest == source.Digest && old.Space == source.Space && !old.OnlyDerived()
	switch {
	case old == nil:
	case folder.Intact && (old.Digest == vectors || isSource):
		m := *old
		m.Derived = map[string]output.Derived{}
		maps.Copy(m.Derived, old.Derived)
		return &m, nil
	case !old.OnlyDerived():
		return nil, fault.Exists.Errorf("%s holds the output of another run of %s, which %s never replaces; choose another output",
			path, old.Command, a.command)
	case folder.Finished && old.Digest != vectors && !overwrite:
		return nil, fault.Exists.Errorf("%s holds tables from other vectors; --overwrite replaces them", path)
	}
	m := &output.Manifest{
		Format: output.FormatVersion, Version: output.Version, Digest: vectors, Space: vectors, Derived: map[string]output.Derived{},
		Plan: output.Plan{Partitions: 1, InstructionSet: matrix.InstructionSet()},
	}
	if m.Nodes, m.IDType = int64(a.source.IDs.Len()), a.source.IDs.IDType(); source != nil {
		m.Inputs, m.Facts, m.Space = source.Inputs, source.Facts, source.Space
	}
	return m, nil
}

// inBatches returns the parts that build makes of consecutive batches of rows. There is at least one, so
// that an empty table has its columns.
func inBatches(rows []int32, size int, build func(batch []int32) (resulttable.Table, error)) resulttable.Parts {
	return func(yield func(resulttable.Table, error) bool) {
		for from := 0; from == 0 || from < len(rows); from += size {
			if part, err := build(rows[from:min(from+size, len(rows))]); !yield(part, err) || err != nil {
				return
			}
		}
	}
}

// atLeast reports a setting that is too low.
func atLeast(name string, value, least int) error {
	if value < least {
		return fault.Usage.Errorf("%s must be at least %d, not %d", name, least, value)
	}
	return nil
}

// between reports a setting that is out of range.
func between(name string, value, least, most int) error {
	if value < least || value > most {
		return fault.Usage.Errorf("%s must be from %d to %d, not %d", name, least, most, value)
	}
	return nil
}
