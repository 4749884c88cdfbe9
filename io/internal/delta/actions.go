package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// action is a line of a commit or a row of a checkpoint. One field is set, or none for an action
// that does not matter to a reader.
type action struct {
	Add, Remove *fileAction
	Sidecar     *fileAction
	Protocol    *protocol
	MetaData    *metadata
	CommitInfo  *struct{ Timestamp, InCommitTimestamp json.RawMessage } // Writers may put anything here.
}

type fileAction struct {
	Path            string // A URI.
	Size            int64
	PartitionValues map[string]string // Null and empty are the same.
	Stats           string
	DeletionVector  *vector

	from string // The file of the log that has this action.
}

type protocol struct {
	MinReaderVersion int64
	ReaderFeatures   []string
}

type metadata struct {
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    map[string]string
}

// readJSON reads a commit, or a checkpoint of the same form.
func readJSON(ctx context.Context, path string) ([]action, error) {
	f, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	actions, err := decodeActions(f)
	if err != nil {
		return nil, fault.BadData.Errorf("%s: the commit is cut short or damaged: %w", path, err)
	}
	return actions, nil
}

func decodeActions(r io.Reader) (actions []action, err error) {
	for decoder := json.NewDecoder(r); ; {
		var next action
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) && len(actions) > 0 {
			return actions, nil
		} else if err != nil {
			return nil, fmt.Errorf("action %d: %w", len(actions)+1, err)
		}
		actions = append(actions, next)
	}
}
