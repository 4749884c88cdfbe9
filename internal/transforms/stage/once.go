package stage

import (
	"context"
	"slices"

	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
)

type receipt[Record any] struct {
	Record Record
	Files  []storage.Written
}

// Once does the work of a shard, unless a receipt of that name shows it done and its files are intact.
// The folder of receipts must belong to one input and one set of settings. If it is empty, none are kept.
func Once[Record any](ctx context.Context, receipts, name string, work func(context.Context) (Record, error)) (Record, error) {
	if receipts == "" {
		return work(ctx)
	}
	var r receipt[Record]
	path := storage.Join(receipts, name)
	if stagefile.ReadValues[byte](ctx, path, &r) == nil && !slices.ContainsFunc(r.Files, func(f storage.Written) bool { return !f.Intact(ctx) }) {
		Count(ctx, map[string]int64{"shards_resumed": 1})
		return r.Record, nil
	}
	watched, written := storage.Watch(ctx)
	record, err := work(watched)
	if err != nil {
		return record, err
	}
	return record, stagefile.WriteValues[byte](ctx, path, receipt[Record]{record, written()})
}
