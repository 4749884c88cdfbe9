package source

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

const streamLog = "_spark_metadata"

// withoutUncommitted leaves out the files that a Spark stream wrote and never committed. It writes
// their rows again when it retries, so they would count twice. A file that paths names itself is kept.
func withoutUncommitted(ctx context.Context, paths []string, files []storage.Entry) (kept []storage.Entry, err error) {
	logs := map[string]map[string]bool{} // By folder; nil for one that no stream wrote.
	for _, file := range files {
		if slices.Contains(paths, file.Path) {
			kept = append(kept, file)
			continue
		}
		folder := storage.Dir(file.Path)
		for strings.Contains(storage.Base(folder), "=") && storage.Dir(folder) != folder {
			folder = storage.Dir(folder)
		}
		committed, seen := logs[folder]
		if !seen {
			if committed, err = readStreamLog(ctx, storage.Join(folder, streamLog)); err != nil {
				return nil, err
			}
			logs[folder] = committed
		}
		if committed == nil || committed[storage.Base(file.Path)] {
			kept = append(kept, file)
		}
	}
	if len(kept) == 0 && len(files) > 0 {
		return nil, fault.NoInput.Errorf("%s: %s lists none of the files as committed", files[0].Path, streamLog)
	}
	return kept, nil
}

// readStreamLog returns the names of the committed files, or nil if there is no log. The names are
// unique, and unlike the logged paths they still hold after the folder has moved.
func readStreamLog(ctx context.Context, folder string) (map[string]bool, error) {
	batches, err := storage.List(ctx, folder)
	if fault.KindOf(err) == fault.Denied { // Access often starts at the partition that was given.
		return nil, nil
	} else if err != nil || len(batches) == 0 {
		return nil, err
	}
	numbers, compacted := make([]int, len(batches)), 0
	for i, batch := range batches {
		name, compact := strings.CutSuffix(storage.Base(batch.Path), ".compact")
		if numbers[i], err = strconv.Atoi(name); err != nil {
			numbers[i] = -1
		} else if compact {
			compacted = max(compacted, numbers[i])
		}
	}
	committed := map[string]bool{}
	for i, batch := range batches {
		if numbers[i] >= compacted { // A compacted batch repeats all that still counts before it.
			if err := readBatch(ctx, batch.Path, committed); err != nil {
				return nil, fault.BadData.Errorf("%s: %w", batch.Path, err)
			}
		}
	}
	return committed, nil
}

func readBatch(ctx context.Context, path string, committed map[string]bool) error {
	f, err := storage.Open(ctx, path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	if lines.Scan() && lines.Text() != "v1" {
		return fmt.Errorf("the log has version %q, and only v1 is read", lines.Text())
	}
	for lines.Scan() {
		var entry struct{ Path, Action string }
		if err := json.Unmarshal(lines.Bytes(), &entry); err != nil {
			return err
		}
		name, err := url.PathUnescape(storage.Base(entry.Path))
		if err != nil {
			return err
		}
		committed[name] = entry.Action == "add"
	}
	return lines.Err()
}
