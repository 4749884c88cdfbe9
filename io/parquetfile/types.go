package parquetfile

import (
	"encoding/binary"
	"math/big"
	"strconv"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// converter returns a page's values as a column: a view of them, or in the memory of scratch.
type converter func(data encoding.Values, scratch *table.Column) table.Column

// describe maps a Parquet type to a kind. Integers too wide for int64 become their decimal text.
func describe(t parquet.Type) (table.Field, converter) {
	kind, convert, numeric := table.Unsupported, converter(nil), true
	var logical format.LogicalTypeValue
	if annotation := t.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.DecimalType:
		kind, convert = table.Text, asText(t, func(text, value []byte) []byte { return appendDecimal(text, value, int(logical.Scale)) })
	case *format.UUIDType:
		kind, numeric = table.String, false
		convert = asText(t, func(text, value []byte) []byte { return append(text, uuid.UUID(value).String()...) })
	case *format.IntType:
		if kind, convert = table.Int, asInts(t, !logical.IsSigned); !logical.IsSigned && t.Kind() == parquet.Int64 {
			kind = table.Text
			convert = asText(t, func(text, value []byte) []byte { return strconv.AppendUint(text, binary.BigEndian.Uint64(value), 10) })
		}
	case nil, *format.StringType, *format.EnumType:
		switch t.Kind() {
		case parquet.Int32, parquet.Int64:
			kind, convert = table.Int, asInts(t, false)
		case parquet.Float, parquet.Double:
			kind, convert = table.Float, asFloats(t)
		case parquet.ByteArray:
			kind, convert, numeric = table.String, asStrings, false
		case parquet.FixedLenByteArray:
			kind, numeric = table.String, false
			convert = asText(t, func(text, value []byte) []byte { return append(text, value...) })
		default:
		}
	}
	field := table.Field{Kind: kind, Type: t.String(), Numeric: numeric && kind != table.Unsupported}
	return field, func(data encoding.Values, scratch *table.Column) table.Column {
		column := convert(data, scratch)
		column.Kind = kind
		return column
	}
}

func asInts(t parquet.Type, unsigned bool) converter {
	return func(data encoding.Values, scratch *table.Column) table.Column {
		switch {
		case t.Kind() == parquet.Int64:
			return table.Column{Column: ids.Column{Ints: data.Int64()}}
		case unsigned:
			scratch.Ints = widen(scratch.Ints, data.Uint32())
		default:
			scratch.Ints = widen(scratch.Ints, data.Int32())
		}
		return *scratch
	}
}

func asFloats(t parquet.Type) converter {
	return func(data encoding.Values, scratch *table.Column) table.Column {
		if t.Kind() == parquet.Double {
			return table.Column{Floats: data.Double()}
		}
		scratch.Floats = widen(scratch.Floats, data.Float())
		return *scratch
	}
}

func asStrings(data encoding.Values, scratch *table.Column) table.Column {
	values, offsets := data.ByteArray()
	if scratch.Offsets = widen(scratch.Offsets, offsets); len(offsets) == 0 {
		scratch.Offsets = append(scratch.Offsets, 0)
	}
	return table.Column{Column: ids.Column{Offsets: scratch.Offsets, Bytes: values}}
}

func widen[To int64 | float64, From int32 | uint32 | float32](buffer []To, values []From) []To {
	buffer = buffer[:0]
	for _, value := range values {
		buffer = append(buffer, To(value))
	}
	return buffer
}

// asText writes each value with spell, which gets integers as big-endian bytes.
func asText(t parquet.Type, spell func(text, value []byte) []byte) converter {
	return func(data encoding.Values, scratch *table.Column) table.Column {
		scratch.Reset(ids.String)
		add := func(value []byte) {
			scratch.Bytes = spell(scratch.Bytes, value)
			scratch.Offsets = append(scratch.Offsets, int64(len(scratch.Bytes)))
		}
		word := make([]byte, 0, 8)
		switch t.Kind() {
		case parquet.Int32:
			for _, value := range data.Uint32() {
				add(binary.BigEndian.AppendUint32(word, value))
			}
		case parquet.Int64:
			for _, value := range data.Uint64() {
				add(binary.BigEndian.AppendUint64(word, value))
			}
		case parquet.FixedLenByteArray:
			for values, size := data.FixedLenByteArray(); len(values) > 0; values = values[size:] {
				add(values[:size])
			}
		default:
			values, offsets := data.ByteArray()
			for i := 1; i < len(offsets); i++ {
				add(values[offsets[i-1]:offsets[i]])
			}
		}
		return *scratch
	}
}

// appendDecimal spells a two's-complement integer, divided by 10 to the power scale. A whole number
// gets no point, so that it is the same id as the integer.
func appendDecimal(text, value []byte, scale int) []byte {
	number := new(big.Int).SetBytes(value)
	if len(value) > 0 && value[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	if scale <= 0 {
		return number.Append(text, 10)
	}
	fraction := new(big.Rat).SetFrac(number, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
	digits, _ := fraction.FloatPrec()
	return append(text, fraction.FloatString(digits)...)
}
