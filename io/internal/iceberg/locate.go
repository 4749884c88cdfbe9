package iceberg

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/storage"
)

const (
	metadataFolder   = "metadata"
	hintName         = "version-hint.text"
	maxMetadataBytes = 1 << 30
)

// A file system names a metadata file v3.metadata.json, and a catalog 00003-UUID.metadata.json.
var numberedName = regexp.MustCompile(`^(?:v(\d+)|(\d+)-[\w-]+)(?:\.gz)?\.metadata\.json(?:\.gz)?$`)

// IsMetadataFile reports whether a path is named as a table's metadata file is.
func IsMetadataFile(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".metadata.json")
}

// IsTable reports whether a folder has a table's metadata folder.
func IsTable(ctx context.Context, folder string) (bool, error) {
	files, err := storage.List(ctx, storage.Join(folder, metadataFolder))
	return slices.ContainsFunc(files, func(f storage.Entry) bool {
		name := path.Base(f.Path)
		return IsMetadataFile(name) || name == hintName || strings.HasPrefix(name, "snap-") && path.Ext(name) == ".avro"
	}), err
}

func load(ctx context.Context, location string) (*metadata, error) {
	switch {
	case IsCatalogAddress(location):
		return loadFromCatalog(ctx, location)
	case IsMetadataFile(location):
		return readMetadata(ctx, location)
	default:
		return loadFromFolder(ctx, storage.Join(location, metadataFolder))
	}
}

func readMetadata(ctx context.Context, file string) (*metadata, error) {
	f, err := storage.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	m := &metadata{path: file}
	if err := m.decode(f); err != nil {
		return nil, fault.BadData.Errorf("%s: the Iceberg metadata is cut short or damaged: %w", file, err)
	}
	if root, ok := strings.CutSuffix(file, metadataFolder+"/"+path.Base(file)); ok && (root == "" || strings.HasSuffix(root, "/")) {
		m.root = cmp.Or(root, ".")
	}
	return m, nil
}

func (m *metadata) decode(r io.Reader) (err error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if r, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	}
	if err := json.NewDecoder(io.LimitReader(r, maxMetadataBytes)).Decode(m); err != nil {
		return err
	}
	if m.FormatVersion < 1 {
		return errors.New("it has no format-version")
	}
	return nil
}

type numbered struct {
	version int64
	path    string
	byName  bool // Whether it was committed by taking its name, as on a file system.
}

// loadFromFolder finds the current metadata file without asking a catalog.
func loadFromFolder(ctx context.Context, folder string) (*metadata, error) {
	files, err := storage.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	hint, err := readHint(ctx, folder, files)
	if err != nil {
		return nil, err
	}
	hinted, notNumber := strconv.ParseInt(hint, 10, 64)
	var all []numbered
	for _, file := range files {
		name := path.Base(file.Path)
		if notNumber != nil && hint != "" && IsMetadataFile(name) && (name == hint || strings.HasPrefix(name, hint+".")) {
			return readMetadata(ctx, file.Path)
		}
		if match := numberedName.FindStringSubmatch(name); match != nil {
			version, _ := strconv.ParseInt(match[1]+match[2], 10, 64)
			all = append(all, numbered{version, file.Path, match[1] != ""})
		}
	}
	slices.SortStableFunc(all, func(a, b numbered) int { return cmp.Compare(a.version, b.version) })
	if len(all) == 0 || hint != "" && (notNumber != nil || all[len(all)-1].version < hinted) {
		return nil, fault.NoInput.Errorf("%s: the current metadata file is missing, or has no version in its name; give its path", folder)
	}
	return loadNewest(ctx, folder, all)
}

func readHint(ctx context.Context, folder string, files []storage.Entry) (string, error) {
	if !slices.ContainsFunc(files, func(f storage.Entry) bool { return path.Base(f.Path) == hintName }) {
		return "", nil
	}
	f, err := storage.Open(ctx, storage.Join(folder, hintName))
	if err != nil {
		return "", err
	}
	defer f.Close()
	hint, err := io.ReadAll(io.LimitReader(f, 1<<10))
	return strings.TrimSpace(string(hint)), err
}

// loadNewest refuses to guess where a version occurs twice: a commit failed, or a table was dropped
// and another made in its folder.
func loadNewest(ctx context.Context, folder string, all []numbered) (*metadata, error) {
	newest := all[len(all)-1]
	m, err := readMetadata(ctx, newest.path)
	if err != nil {
		return nil, err
	}
	for i := len(all) - 1; i > 0; i-- {
		if all[i].version != all[i-1].version {
			continue
		}
		for _, twin := range all[i-1 : i+1] {
			if other, err := readMetadata(ctx, twin.path); twin.version == newest.version || err == nil && other.UUID != m.UUID {
				return nil, fault.BadData.Errorf("%s: cannot tell which metadata file is current, as both %s and %s are there; "+
					"give the file, or the table's address in its catalog", folder, path.Base(all[i-1].path), path.Base(all[i].path))
			}
		}
	}
	if !newest.byName {
		m.notices = []string{fmt.Sprintf("%s is taken for the current metadata; only the table's catalog can tell that it was committed",
			path.Base(newest.path))}
	}
	return m, nil
}

// resolve returns the path of a file that the metadata names. Those names are absolute, so in a table
// that was copied or moved they are taken from where it is now.
func (m *metadata) resolve(location string) (string, error) {
	if rest, inside := m.within(location); inside {
		return storage.Join(m.root, rest), nil
	}
	resolved, err := lake.Path(location)
	if err != nil {
		return "", fmt.Errorf("%s: %w", m.path, err)
	}
	return resolved, nil
}

// within returns a location's path below the table's own, if the table was found in a folder.
func (m *metadata) within(location string) (rest string, inside bool) {
	if m.root == "" || m.Location == "" {
		return "", false
	}
	return strings.CutPrefix(storage.Join(location), strings.TrimSuffix(storage.Join(m.Location), "/")+"/")
}
