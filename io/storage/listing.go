package storage

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"gocloud.dev/blob"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
)

// scan lists the keys that start with prefix, a page at a time. With the delimiter "/" it names
// folders instead of entering them.
func (b *bucket) scan(ctx context.Context, prefix, delimiter string) (files []Entry, folders []string, err error) {
	for pages := b.List(&blob.ListOptions{Prefix: prefix, Delimiter: delimiter}); ; {
		switch next, err := pages.Next(ctx); {
		case err == io.EOF: //nolint:errorlint // One that is wrapped is a lost connection.
			return files, folders, nil
		case err != nil:
			return nil, nil, b.explain(ctx, prefix, err)
		case next.IsDir:
			folders = append(folders, next.Key)
		case !strings.HasSuffix(next.Key, "/") && !strings.HasSuffix(next.Key, "_$folder$"): // Consoles and Hadoop mark folders so.
			files = append(files, Entry{b.root + next.Key, next.Size})
		}
	}
}

func (b *bucket) list(ctx context.Context, folder string) ([]Entry, error) {
	files, _, err := b.scan(ctx, asPrefix(folder), "/")
	return files, err
}

func (b *bucket) tree(ctx context.Context, folder string) ([]Entry, error) {
	files, _, err := b.scan(ctx, asPrefix(folder), "")
	return files, err
}

func (b *bucket) match(ctx context.Context, pattern string, m *matcher) error {
	files, err := b.named(ctx, pattern)
	if len(files) == 0 && globStart(pattern) >= 0 && fault.KindOf(err) != fault.Temporary {
		files, err = b.glob(ctx, pattern)
	}
	for _, file := range files {
		// Not cleaned, since a//b and a/b are two objects.
		m.add(file, identity(b.root)+b.key(file))
	}
	return err
}

// named returns the object of a name, or else the data in the folder of that name.
func (b *bucket) named(ctx context.Context, name string) ([]Entry, error) {
	size, unseen := b.size(ctx, name)
	// An empty object may only mark a folder, and one who may read a folder may be denied its bare name.
	if kind := fault.KindOf(unseen); size > 0 {
		return []Entry{{b.root + name, size}}, nil
	} else if unseen != nil && kind != fault.NoInput && kind != fault.Denied {
		return nil, unseen
	}
	files, err := b.tree(ctx, name)
	switch {
	case len(files) == 0 && unseen == nil && (err == nil || errors.Is(err, errDenied)):
		return []Entry{{b.root + name, 0}}, nil
	case len(files) == 0 && err == nil:
		return nil, unlessMissing(unseen)
	}
	return slices.DeleteFunc(files, func(file Entry) bool { return anyHidden(b.key(file)[len(name):]) }), err
}

func anyHidden(path string) bool { return slices.ContainsFunc(strings.Split(path, "/"), Hidden) }

// glob returns the objects that match, and the data in the folders that do.
func (b *bucket) glob(ctx context.Context, pattern string) ([]Entry, error) {
	if pattern = strings.TrimSuffix(pattern, "/"); !doublestar.ValidatePattern(pattern) {
		return nil, doublestar.ErrBadPattern
	}
	files, err := b.candidates(ctx, pattern)
	return slices.DeleteFunc(files, func(file Entry) bool {
		key := b.key(file)
		for match := key; match != "." && match != "/" && len(match) <= len(key); match = path.Dir(match) {
			if doublestar.MatchUnvalidated(pattern, match) && !hiddenFrom(pattern, match) && !anyHidden(key[len(match):]) {
				return false
			}
		}
		return true
	}), err
}

// candidates lists what a glob may match. Where the first wildcard stays within one name, it enters
// only the folders that fit, so that *.csv does not list a whole bucket.
func (b *bucket) candidates(ctx context.Context, pattern string) ([]Entry, error) {
	start := globStart(pattern)
	rest, _, _ := strings.Cut(pattern[start:], "/")
	prefix, first := pattern[:start], pattern[:start]+rest
	if strings.Contains(rest, "**") || !doublestar.ValidatePattern(first) {
		files, _, err := b.scan(ctx, prefix, "")
		return files, err
	}
	files, folders, err := b.scan(ctx, prefix, "/")
	if err != nil {
		return nil, err
	}
	inside := make([][]Entry, len(folders))
	err = parallel.Requests(ctx, len(folders), func(i int) (err error) {
		if folder := strings.TrimSuffix(folders[i], "/"); doublestar.MatchUnvalidated(first, folder) && !hiddenFrom(first, folder) {
			inside[i], err = b.tree(ctx, folder)
		}
		return err
	})
	return slices.Concat(append(inside, files)...), err
}
