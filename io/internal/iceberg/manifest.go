package iceberg

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// manifest is a row of a snapshot's manifest list.
type manifest struct {
	Path     string `avro:"manifest_path"`
	SpecID   int    `avro:"partition_spec_id"`
	Sequence int64  `avro:"sequence_number"`
	Key      []byte `avro:"key_metadata"`

	// Early writers put "data" in the names of the counts.
	Added        int `avro:"added_files_count"`
	Existing     int `avro:"existing_files_count"`
	AddedData    int `avro:"added_data_files_count"`
	ExistingData int `avro:"existing_data_files_count"`
}

// entry is a row of a manifest.
type entry struct {
	Status   int      `avro:"status"`
	Sequence *int64   `avro:"sequence_number"` // Nil for that of the manifest.
	File     dataFile `avro:"data_file"`
}

const statusDeleted = 2

// The contents of a file.
const (
	contentData = iota
	contentPositions
	contentEqualities
)

type dataFile struct {
	Content   int              `avro:"content"`
	Path      string           `avro:"file_path"`
	Format    string           `avro:"file_format"`
	Partition avro.ArrayRecord `avro:"partition"` // In the order of the spec's fields.
	Rows      int64            `avro:"record_count"`
	Bytes     int64            `avro:"file_size_in_bytes"`
	Key       []byte           `avro:"key_metadata"`

	Nulls []keyed[int64]  `avro:"null_value_counts"`
	Lows  []keyed[[]byte] `avro:"lower_bounds"`
	Highs []keyed[[]byte] `avro:"upper_bounds"`

	EqualityIDs []int  `avro:"equality_ids"`
	Target      string `avro:"referenced_data_file"`
	Offset      int64  `avro:"content_offset"`
}

// keyed is a value for a field id.
type keyed[T any] struct {
	ID    int `avro:"key"`
	Value T   `avro:"value"`
}

func find[T any](values []keyed[T], id int) (value T, ok bool) {
	for _, each := range values {
		if each.ID == id {
			return each.Value, true
		}
	}
	return value, false
}

// readAvro gives each row of an Avro file to take, and returns the file's notes.
func readAvro[Row any](ctx context.Context, path string, take func(*Row)) (notes map[string][]byte, err error) {
	f, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if notes, err = decodeAvro(bufio.NewReaderSize(f, 1<<16), take); err != nil {
		return nil, damagedManifest(path, err)
	}
	return notes, nil
}

func damagedManifest(path string, cause error) error {
	return fault.BadData.Errorf("%s: the Iceberg manifest is cut short or damaged: %w", path, cause)
}

func decodeAvro[Row any](r io.Reader, take func(*Row)) (notes map[string][]byte, err error) {
	// Partition fields take their names from columns, which need not be names that Avro allows.
	reader, err := ocf.NewReader(r, ocf.WithDecodeOpts(avro.SkipUnknown()), ocf.WithSchemaOpts(avro.WithLaxNames(nil)))
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for {
		row := new(Row)
		if err := reader.Decode(row); errors.Is(err, io.EOF) {
			return reader.Metadata(), nil
		} else if err != nil {
			return nil, err
		}
		take(row)
	}
}
