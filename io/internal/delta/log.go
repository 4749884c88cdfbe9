package delta

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// log is the files of a transaction log, by version.
type log struct {
	root, folder string
	commits      map[int64]string
	checksums    map[int64]string
	checkpoints  map[int64][]string // Only those that have all their parts.
	latest       int64
}

// A checkpoint is one file, one of several parts, or has a UUID in its name. Compacted commits only
// repeat others, and do not match.
var logName = regexp.MustCompile(`^(\d{20})\.(?:(json|crc)|checkpoint\.(?:parquet|\d{10}\.(\d{10})\.parquet|[\w-]+\.(?:json|parquet)))$`)

func listLog(ctx context.Context, root string) (*log, error) {
	l := &log{root: root, folder: storage.Join(root, logFolder), latest: -1}
	l.commits, l.checksums, l.checkpoints = map[int64]string{}, map[int64]string{}, map[int64][]string{}
	files, err := storage.List(ctx, l.folder)
	if err != nil {
		return nil, err
	}
	parts := map[[2]string][]string{}
	for _, file := range files {
		match := logName.FindStringSubmatch(path.Base(file.Path))
		if match == nil {
			continue
		}
		version, err := strconv.ParseInt(match[1], 10, 64)
		switch {
		case err != nil:
			continue
		case match[2] == "crc":
			l.checksums[version] = file.Path
		case match[2] == "json":
			l.commits[version] = file.Path
		case match[3] == "":
			l.checkpoints[version] = []string{file.Path}
		default:
			set := [2]string{match[1], match[3]}
			parts[set] = append(parts[set], file.Path)
			if count, _ := strconv.Atoi(match[3]); count == len(parts[set]) {
				l.checkpoints[version] = parts[set]
			}
		}
		// Any file of a version shows that it was committed, so a lost commit is not passed over.
		l.latest = max(l.latest, version)
	}
	if l.latest < 0 {
		return nil, fault.NoInput.Errorf("%s: the log has no commit", l.folder)
	}
	return l, nil
}

// choose returns the version that a user names.
func (l *log) choose(ctx context.Context, snapshot string) (int64, error) {
	if snapshot == "" {
		return l.latest, nil
	}
	if t, ok := table.ParseTime(snapshot); ok {
		return l.versionAt(ctx, t)
	}
	version, err := strconv.ParseInt(snapshot, 10, 64)
	if err != nil || version < 0 {
		return 0, fault.Usage.Errorf("%s: a snapshot of a Delta Lake table is a version or a time, not %q", l.root, snapshot)
	}
	if version > l.latest {
		return 0, fault.NoInput.Errorf("%s: no version %d; the latest is %d", l.root, version, l.latest)
	}
	return version, nil
}

// versionAt goes by the times inside commits, which survive a copy as the files' own times do not.
func (l *log) versionAt(ctx context.Context, t time.Time) (int64, error) {
	for _, version := range slices.Backward(slices.Sorted(maps.Keys(l.commits))) {
		made, err := commitTime(ctx, l.commits[version])
		if err != nil || !made.After(t) {
			return version, err
		}
	}
	return 0, fault.NoInput.Errorf("%s: the log has no commit from %s or before", l.root, t.UTC().Format(time.RFC3339))
}

func commitTime(ctx context.Context, path string) (time.Time, error) {
	actions, err := readJSON(ctx, path)
	if err != nil {
		return time.Time{}, err
	}
	for _, a := range actions {
		if a.CommitInfo == nil {
			continue
		}
		for _, stamp := range [][]byte{a.CommitInfo.InCommitTimestamp, a.CommitInfo.Timestamp} {
			if milliseconds, err := strconv.ParseInt(string(stamp), 10, 64); err == nil {
				return time.UnixMilli(milliseconds), nil
			}
		}
	}
	return time.Time{}, fault.BadData.Errorf("%s: the commit does not say when it was made; give --snapshot a version", path)
}

// segment returns the newest checkpoint up to a version, if there is one, and the commits after it.
func (l *log) segment(version int64) (checkpoint, commits []string, err error) {
	for v := version; v >= 0; v-- {
		if checkpoint = l.checkpoints[v]; checkpoint != nil {
			break
		}
		if l.commits[v] == "" {
			return nil, nil, fault.NoInput.Errorf("%s: version %d needs %020d.json, which is missing", l.folder, version, v)
		}
		commits = append(commits, l.commits[v])
	}
	slices.Reverse(commits)
	return checkpoint, commits, nil
}
