package delta

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
)

// state is what the actions up to some version add up to.
type state struct {
	*log
	withStats bool

	protocol *protocol
	metadata *metadata
	files    map[fileKey]*fileAction
	sidecars []string
}

// fileKey tells logical files apart: a commit may remove a file, and add it with another vector.
type fileKey struct{ path, vector string }

func (l *log) replay(ctx context.Context, version int64, withStats bool) (*state, error) {
	checkpoint, commits, err := l.segment(version)
	if err != nil {
		return nil, err
	}
	s := &state{log: l, withStats: withStats, files: map[fileKey]*fileAction{}}
	if err := s.read(ctx, checkpoint); err != nil {
		return nil, err
	}
	if err := s.read(ctx, append(s.sidecars, commits...)); err != nil {
		return nil, err
	}
	if s.protocol == nil || s.metadata == nil {
		return nil, fault.BadData.Errorf("%s: the log is damaged: it has no protocol or no schema", slices.Concat(checkpoint, commits)[0])
	}
	return s, s.verify(ctx, version)
}

// read applies files of the log in order, and fetches a few at a time.
func (s *state) read(ctx context.Context, paths []string) error {
	for some := range slices.Chunk(paths, 32) {
		actions := make([][]action, len(some))
		err := parallel.Requests(ctx, len(some), func(i int) (err error) {
			if strings.HasSuffix(some[i], ".json") {
				actions[i], err = readJSON(ctx, some[i])
			} else {
				actions[i], err = readCheckpoint(ctx, some[i], s.withStats)
			}
			return err
		})
		if err != nil {
			return err
		}
		for i, path := range some {
			if err := s.apply(path, actions[i]); err != nil {
				return fault.BadData.Errorf("%s: %w", path, err)
			}
		}
	}
	return nil
}

// apply takes the removals of a file first, because the order of its lines means nothing.
func (s *state) apply(from string, actions []action) error {
	for _, a := range actions {
		if a.Remove != nil {
			path, err := resolve(s.root, a.Remove.Path)
			if err != nil {
				return err
			}
			delete(s.files, fileKey{path, a.Remove.DeletionVector.id()})
		}
	}
	for _, a := range actions {
		switch {
		case a.Add != nil:
			path, err := resolve(s.root, a.Add.Path)
			if err != nil {
				return err
			}
			if a.Add.from = from; !s.withStats {
				a.Add.Stats = ""
			}
			s.files[fileKey{path, a.Add.DeletionVector.id()}] = a.Add
		case a.Sidecar != nil:
			path, err := resolve(storage.Join(s.folder, "_sidecars"), a.Sidecar.Path)
			if err != nil {
				return err
			}
			s.sidecars = append(s.sidecars, path)
		case a.Protocol != nil:
			s.protocol = a.Protocol
		case a.MetaData != nil:
			s.metadata = a.MetaData
		}
	}
	return nil
}

// verify compares with the count that some writers leave beside a commit. Nothing else shows that
// a commit was cut at the end of a line.
func (s *state) verify(ctx context.Context, version int64) error {
	var checksum struct{ NumFiles *int }
	if path := s.checksums[version]; path != "" && storage.ReadJSON(ctx, path, &checksum) == nil &&
		checksum.NumFiles != nil && *checksum.NumFiles != len(s.files) {
		return fault.BadData.Errorf("%s: the log is damaged: it gives %d data files, but %s counts %d",
			s.folder, len(s.files), path, *checksum.NumFiles)
	}
	return nil
}

// resolve returns the path of a URI in the log, which is absolute or relative to a folder.
func resolve(folder, uri string) (string, error) {
	if uri == "" {
		return "", fault.BadData.Errorf("a file has no path")
	}
	location, err := url.PathUnescape(uri)
	if err != nil {
		return "", err
	}
	if first, _, _ := strings.Cut(uri, "/"); first == "" || strings.HasSuffix(first, ":") && !strings.Contains(first, "=") {
		return lake.Path(location)
	}
	return storage.Join(folder, location), nil
}
