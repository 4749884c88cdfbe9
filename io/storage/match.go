package storage

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/walkbeam/walkbeam/io/fault"
)

// Match returns the files that paths name, each once and sorted by path. A path is a file, a folder
// or, if there is neither of that name, a glob. Inside folders and globs, names that start with "_"
// or "." are not data, and neither is anything at or below the paths in except. Each path must name
// at least one file. It may also be "-" for standard input, or a pipe, which is then read to its end.
func Match(ctx context.Context, paths []string, except ...string) ([]Entry, error) {
	m := matcher{seen: map[string]bool{}}
	for _, path := range except {
		m.except = append(m.except, identity(path))
	}
	for _, path := range paths {
		if IsStream(path) {
			if err := m.addStream(ctx, path); err != nil {
				return nil, err
			}
			continue
		}
		s, pattern, err := locate(ctx, path)
		if err != nil {
			return nil, err
		}
		m.matched = false
		if err := s.match(ctx, pattern, &m); errors.Is(err, doublestar.ErrBadPattern) {
			return nil, fault.Usage.Errorf("%s: %w", path, err)
		} else if err != nil {
			return nil, err
		}
		if !m.matched {
			return nil, fault.NoInput.Errorf("%s: no data files there", path)
		}
	}
	return sorted(m.entries), nil
}

// matcher gathers files. It tells them apart by [identity].
type matcher struct {
	except  []string
	seen    map[string]bool
	entries []Entry
	matched bool
}

func (m *matcher) excepts(id string) bool {
	return slices.ContainsFunc(m.except, func(folder string) bool { return below(id, folder) })
}

func (m *matcher) add(file Entry, id string) {
	if m.excepts(id) {
		return
	}
	if m.matched = true; !m.seen[id] {
		m.seen[id], m.entries = true, append(m.entries, file)
	}
}

// globStart returns the index of the first character that only a glob has, or -1.
func globStart(pattern string) int { return strings.IndexAny(pattern, `*?[{\`) }

// hiddenFrom reports whether a match of a glob has a hidden name that the glob does not ask for.
func hiddenFrom(pattern, match string) bool {
	return slices.ContainsFunc(strings.Split(match, "/"), func(name string) bool {
		return Hidden(name) && !slices.ContainsFunc(strings.Split(pattern, "/"), func(part string) bool {
			return Hidden(part) && doublestar.MatchUnvalidated(part, name)
		})
	})
}
