package iceberg

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// spell returns a partition value that Avro decoded, if it is plain what value of the field it is.
func spell(field table.Field, value any) (_ table.Value, ok bool) {
	switch value := value.(type) {
	case nil:
		return nil, true
	case string:
		return append(table.Value{}, value...), field.Kind == table.String
	case int32, int64:
		return fmt.Append(nil, value), field.Kind == table.Int
	case bool:
		return fmt.Append(nil, value), field.Kind == table.Bool
	case float32, float64:
		return fmt.Append(nil, value), field.Kind == table.Float
	case time.Time:
		return value.AppendFormat(nil, time.RFC3339Nano), field.Kind == table.Date || field.Kind == table.Time
	case *big.Rat:
		digits, _ := value.FloatPrec()
		return table.Value(value.FloatString(digits)), field.Kind == table.Text
	case [16]byte:
		return table.Value(uuid.UUID(value).String()), field.Type == table.UUIDType
	}
	return nil, false
}

// bounds returns what a manifest says of a column. Some writers do not count the nulls of a struct among those of its fields.
func (f *dataFile) bounds(field table.Field) table.Bounds {
	nulls, counted := find(f.Nulls, field.ID)
	return table.Bounds{
		Low: decodeBound(field, f.Lows), High: decodeBound(field, f.Highs),
		NoNulls: counted && nulls == 0 && !strings.Contains(field.Name, "."), AllNulls: counted && nulls == f.Rows,
	}
}

// decodeBound reads the types that are filtered by most, in the specification's binary form of single values.
func decodeBound(field table.Field, bounds []keyed[[]byte]) *table.Column {
	data, ok := find(bounds, field.ID)
	bound := &table.Column{Kind: field.Kind}
	switch {
	case ok && field.Type == "string":
		bound.Column = ids.Strings(string(data))
	case len(data) == 4 && (field.Kind == table.Int || field.Kind == table.Date):
		bound.Ints = []int64{int64(int32(binary.LittleEndian.Uint32(data)))}
	case len(data) == 8 && (field.Kind == table.Int || field.Kind == table.Time):
		bound.Ints = []int64{int64(binary.LittleEndian.Uint64(data))}
	default:
		return nil
	}
	return bound
}

// onlyTarget returns the data file that a file of position deletes is about, if its bounds show just one.
func (f *dataFile) onlyTarget() string {
	const filePathID = 2147483546
	low, _ := find(f.Lows, filePathID)
	if high, _ := find(f.Highs, filePathID); bytes.Equal(low, high) {
		return string(low)
	}
	return ""
}
