package arrowipc

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/uuid"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// leaf is a column that is not a struct. Inside a struct its name is dotted.
type leaf struct {
	table.Field
	path []int // Its index in the record batch, and then in each struct.
}

func leaves(fields []arrow.Field, prefix string, parents []int) (all []leaf) {
	for i, field := range fields {
		path := append(slices.Clip(parents), i)
		if structure, ok := field.Type.(*arrow.StructType); ok {
			all = append(all, leaves(structure.Fields(), prefix+field.Name+".", path)...)
			continue
		}
		l := leaf{describe(field.Type), path}
		if extension, _ := field.Metadata.GetValue(ipc.ExtensionTypeKeyName); extension == uuidExtension {
			l.Type = table.UUIDType
		}
		l.Name = prefix + field.Name
		all = append(all, l)
	}
	return all
}

const uuidExtension = "arrow.uuid"

func describe(t arrow.DataType) table.Field {
	field := table.Field{Kind: table.Unsupported, Type: t.String()}
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return describe(t.ValueType)
	case *arrow.RunEndEncodedType:
		return describe(t.Encoded())
	case arrow.ExtensionType:
		if field = describe(t.StorageType()); t.ExtensionName() == uuidExtension {
			field.Type = table.UUIDType
		}
	case *arrow.Uint64Type, arrow.DecimalType:
		field.Kind, field.Numeric = table.Text, true
	case *arrow.Float16Type, *arrow.Float32Type, *arrow.Float64Type:
		field.Kind, field.Numeric, field.Single = table.Float, true, t.ID() != arrow.FLOAT64
	case arrow.BinaryDataType, *arrow.FixedSizeBinaryType:
		field.Kind = table.String
	case *arrow.NullType: // Untyped text agrees with the type that other files give the column.
		field.Kind, field.Numeric = table.Text, true
	case *arrow.BooleanType:
		field.Kind = table.Bool
	case *arrow.Date32Type, *arrow.Date64Type:
		field.Kind = table.Date
	case *arrow.TimestampType:
		field.Kind, field.Tick = table.Time, t.Unit.Multiplier()
	default:
		if arrow.IsInteger(t.ID()) {
			field.Kind, field.Numeric = table.Int, true
		}
	}
	return field
}

// read fills out with some rows of the leaf.
func (l leaf) read(record arrow.RecordBatch, from, rows int, out *table.Column) {
	levels := []arrow.Array{record.Column(l.path[0])}
	for _, i := range l.path[1:] {
		levels = append(levels, levels[len(levels)-1].(*array.Struct).Field(i))
	}
	out.Kind, out.Floats, out.Nulls = l.Kind, out.Floats[:0], nil
	if out.Reset(ids.Int64); l.Kind == table.String || l.Kind == table.Text {
		out.Reset(ids.String)
	}
	add := l.adder(levels[len(levels)-1], out)
	levels = slices.DeleteFunc(levels, func(a arrow.Array) bool { return a.NullN() == 0 })
	for row := from; row < from+rows; row++ {
		if !slices.ContainsFunc(levels, func(a arrow.Array) bool { return a.IsNull(row) }) && add(row) {
			continue
		}
		if out.Nulls == nil {
			out.Nulls = make([]bool, rows)
		}
		switch out.Nulls[row-from] = true; {
		case l.Kind == table.Float:
			out.Floats = append(out.Floats, 0)
		case out.Type() == ids.String:
			out.AppendString(nil)
		default:
			out.Ints = append(out.Ints, 0)
		}
	}
}

// adder returns a function that adds value i of an array to out, unless it stands for a null.
func (l leaf) adder(values arrow.Array, out *table.Column) func(i int) bool {
	through := func(inner arrow.Array, index func(int) int) func(int) bool {
		add := l.adder(inner, out)
		return func(i int) bool { i = index(i); return !inner.IsNull(i) && add(i) }
	}
	text := func(spell func(text []byte, i int) []byte) func(int) bool {
		return func(i int) bool {
			out.Bytes = spell(out.Bytes, i)
			out.Offsets = append(out.Offsets, int64(len(out.Bytes)))
			return true
		}
	}
	switch a := values.(type) {
	case *array.Null:
		return func(int) bool { return false }
	case *array.Dictionary:
		return through(a.Dictionary(), a.GetValueIndex)
	case *array.RunEndEncoded:
		return through(a.Values(), a.GetPhysicalIndex)
	case array.ExtensionArray:
		return l.adder(a.Storage(), out)
	case valuer[string]:
		return text(func(text []byte, i int) []byte { return append(text, a.Value(i)...) })
	case valuer[[]byte]:
		if l.Type == table.UUIDType {
			return text(func(text []byte, i int) []byte { return append(text, uuid.UUID(a.Value(i)).String()...) })
		}
		return text(func(text []byte, i int) []byte { return append(text, a.Value(i)...) })
	case valuer[uint64]:
		return text(func(text []byte, i int) []byte { return strconv.AppendUint(text, a.Value(i), 10) })
	}
	if l.Kind == table.Text {
		return text(func(text []byte, i int) []byte { return append(text, table.PlainDecimal(spellDecimal(values, i))...) })
	}
	return numberAdder(values, out)
}

func spellDecimal(values arrow.Array, i int) string {
	var unscaled string
	switch a := values.(type) {
	case *array.Decimal32:
		unscaled = strconv.Itoa(int(a.Value(i)))
	case *array.Decimal64:
		unscaled = strconv.FormatInt(int64(a.Value(i)), 10)
	case *array.Decimal128:
		unscaled = a.Value(i).BigInt().String()
	case *array.Decimal256:
		unscaled = a.Value(i).BigInt().String()
	}
	return unscaled + "e" + strconv.Itoa(-int(values.DataType().(arrow.DecimalType).GetScale()))
}

type valuer[T any] interface{ Value(i int) T }

func numberAdder(values arrow.Array, out *table.Column) func(i int) bool {
	const millisecondsPerDay = 24 * 60 * 60 * 1000
	switch a := values.(type) {
	case *array.Int8:
		return appender(&out.Ints, a.Value)
	case *array.Int16:
		return appender(&out.Ints, a.Value)
	case *array.Int32:
		return appender(&out.Ints, a.Value)
	case *array.Int64:
		return appender(&out.Ints, a.Value)
	case *array.Uint8:
		return appender(&out.Ints, a.Value)
	case *array.Uint16:
		return appender(&out.Ints, a.Value)
	case *array.Uint32:
		return appender(&out.Ints, a.Value)
	case *array.Date32:
		return appender(&out.Ints, a.Value)
	case *array.Date64:
		return appender(&out.Ints, func(i int) arrow.Date64 { return a.Value(i) / millisecondsPerDay })
	case *array.Timestamp:
		return appender(&out.Ints, a.Value)
	case *array.Boolean:
		return appender(&out.Ints, func(i int) int8 {
			if a.Value(i) {
				return 1
			}
			return 0
		})
	case *array.Float16:
		return appender(&out.Floats, func(i int) float64 { return table.Half(a.Value(i)) })
	case *array.Float32:
		return appender(&out.Floats, a.Value)
	default:
		return appender(&out.Floats, values.(*array.Float64).Value)
	}
}

func appender[To int64 | float64, From arrow.NumericType](out *[]To, value func(int) From) func(int) bool {
	return func(i int) bool {
		*out = append(*out, To(value(i)))
		return true
	}
}
