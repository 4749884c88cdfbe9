// Package stage has what all of walkbeam's transforms share.
//
// Their elements are never edges or walks, but small records that each describe a shard in storage.
// A DoFn writes its shard's file under a name that follows from the record, so a retry writes the
// same bytes to the same place, and then emits a record of its own.
package stage

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/storage"
)

func init() {
	beam.RegisterFunction(withOneKey)
	beam.RegisterFunction(encodeRecord)
	beam.RegisterFunction(decodeRecord)
	RegisterDoFn(&saveFn{})
}

// RegisterRecord lets values of type T travel between workers, as JSON. Call it from init.
func RegisterRecord[T any]() {
	beam.RegisterCoder(reflect.TypeFor[T](), encodeRecord, decodeRecord)
}

// RegisterDoFn lets a DoFn, given as a pointer, travel to workers. Call it from init.
//
// Beam then calls it by reflection, which a few records do not feel. Beam's own register.DoFn spares
// that, but takes half a minute and over a gigabyte to compile for each package that uses it.
func RegisterDoFn(fn any) { beam.RegisterType(reflect.TypeOf(fn).Elem()) }

func encodeRecord(record beam.T) ([]byte, error) { return json.Marshal(record) }

func decodeRecord(t reflect.Type, encoded []byte) (beam.T, error) {
	record := reflect.New(t)
	err := json.Unmarshal(encoded, record.Interface())
	return record.Elem().Interface(), err
}

// Gather turns a PCollection<T> into a PCollection<KV<string, iterable<T>>> of one group, in no
// particular order. It is the barrier between stages.
func Gather(s beam.Scope, records beam.PCollection) beam.PCollection {
	s = s.Scope("stage.Gather")
	return beam.GroupByKey(s, beam.ParDo(s, withOneKey, records))
}

func withOneKey(record beam.T) (string, beam.T) { return "all", record }

// Spread shares the records of a PCollection out among the workers.
func Spread(s beam.Scope, records beam.PCollection) beam.PCollection {
	return beam.Reshuffle(s, records)
}

// All drains the iterator of a group.
func All[T any](next func(*T) bool) (records []T) {
	for record := new(T); next(record); record = new(T) {
		records = append(records, *record)
	}
	return records
}

// Save writes all records to one file as a JSON array, which is how a launcher learns a job's result.
func Save(s beam.Scope, records beam.PCollection, path string) {
	s = s.Scope("stage.Save")
	beam.ParDo0(s, &saveFn{path}, Gather(s, records))
}

type saveFn struct{ Path string }

func (fn *saveFn) ProcessElement(ctx context.Context, _ string, next func(*beam.T) bool) error {
	return Do(ctx, func(ctx context.Context) error { return storage.WriteJSON(ctx, fn.Path, All(next)) })
}

// Count adds to Beam counters in the namespace "walkbeam", which a runner shows beside the user's own.
func Count(ctx context.Context, counts map[string]int64) {
	counting.Lock()
	defer counting.Unlock()
	for name, n := range counts {
		beam.NewCounter("walkbeam", name).Inc(ctx, n)
		thisWorker.note(func(r *Report) { r.Counters[name] += n })
	}
}

// counting lets a [Pool] count, though Beam's counters expect one goroutine for each DoFn.
var counting sync.Mutex

// Check panics if a transform's parameters are invalid, as Beam's own transforms do while a
// pipeline is being built.
func Check(transform, dir string, problems ...error) {
	if dir == "" {
		panic(transform + ": Dir is required")
	}
	for _, err := range append(problems, storage.Check(dir)) {
		if err != nil {
			panic(fmt.Sprintf("%s: %v", transform, err))
		}
	}
}

// PartName returns the path of a shard's file. Names sort in the order of their numbers.
func PartName(dir string, number int, extension string) string {
	return storage.Join(dir, fmt.Sprintf("part-%06d%s", number, extension))
}
