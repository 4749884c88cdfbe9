package delta

import (
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/walkbeam/walkbeam/io/internal/lake"
	"github.com/walkbeam/walkbeam/io/table"
)

type stats struct {
	NumRecords                      json.Number
	MinValues, MaxValues, NullCount any
}

// bounds returns what a file's partition values and statistics say of each column.
func (s *schema) bounds(file lake.File, encoded string) func(column int) table.Bounds {
	parse := sync.OnceValue(func() (parsed stats) {
		decoder := json.NewDecoder(strings.NewReader(encoded))
		if decoder.UseNumber(); decoder.Decode(&parsed) != nil {
			return stats{}
		}
		return parsed
	})
	return func(i int) table.Bounds {
		column, path := s.columns[i], s.physical[i]
		if value, ok := file.Values[i]; ok {
			return column.Only(value)
		}
		known := parse()
		bounds := between(column.Field, lookUp(known.MinValues, path), lookUp(known.MaxValues, path))
		if nulls := string(lookUp(known.NullCount, path)); nulls != "" {
			bounds.NoNulls, bounds.AllNulls = nulls == "0", nulls == known.NumRecords.String()
		}
		return bounds
	}
}

// between allows for what writers lose: they cut strings short and times to milliseconds, and some
// round decimals.
func between(field table.Field, low, high table.Value) table.Bounds {
	switch {
	case high == nil:
	case field.Kind == table.Int || field.Kind == table.Date:
		return field.Between(low, high)
	case field.Type == "string":
		return field.Between(low, append(high, 0xff))
	case field.Kind == table.Time:
		bounds := field.Between(low, high)
		if bounds.High != nil {
			bounds.High.Ints[0] += int64(time.Millisecond / field.Tick)
		}
		return bounds
	}
	return table.Bounds{}
}

func lookUp(tree any, path []string) table.Value {
	for _, name := range path {
		fields, _ := tree.(map[string]any)
		tree = fields[name]
	}
	switch value := tree.(type) {
	case string:
		return append(table.Value{}, value...)
	case json.Number:
		return table.Value(value)
	}
	return nil
}
