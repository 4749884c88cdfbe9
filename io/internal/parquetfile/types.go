package parquetfile

import (
	"encoding/binary"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

// converter returns count values of a page as a column: a view of them, or in the memory of scratch.
type converter func(data encoding.Values, count int, scratch *table.Column) table.Column

// describe maps a Parquet type to a kind. Integers too wide for int64 become their decimal text.
func describe(t parquet.Type) (table.Field, converter) {
	field := table.Field{Type: t.String()}
	convert := chooseConverter(t, &field)
	if convert == nil {
		field.Kind = table.Unsupported
	}
	field.Numeric = field.Kind == table.Int || field.Kind == table.Float || field.Kind == table.Text
	return field, func(data encoding.Values, count int, scratch *table.Column) table.Column {
		column := convert(data, count, scratch)
		column.Kind = field.Kind
		return column
	}
}

// chooseConverter also sets what field says of the values. It returns nil for a type that is not read.
func chooseConverter(t parquet.Type, field *table.Field) converter {
	var logical format.LogicalTypeValue
	if annotation := t.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.DecimalType:
		const mostDigits = 400
		if field.Kind = table.Text; logical.Scale > mostDigits {
			return nil
		}
		return asText(t, func(text, value []byte) []byte { return appendDecimal(text, value, int(logical.Scale)) })
	case *format.UUIDType:
		field.Kind, field.Type = table.String, table.UUIDType
		return asText(t, func(text, value []byte) []byte { return append(text, uuid.UUID(value).String()...) })
	case *format.IntType:
		if field.Kind = table.Int; logical.IsSigned || t.Kind() != parquet.Int64 {
			return asInts(t, !logical.IsSigned)
		}
		field.Kind = table.Text
		return asText(t, func(text, value []byte) []byte { return strconv.AppendUint(text, binary.BigEndian.Uint64(value), 10) })
	case *format.NullType: // Untyped text agrees with the type that other files give the column.
		field.Kind = table.Text
		return asBlanks
	case *format.DateType:
		field.Kind = table.Date
		return asInts(t, false)
	case *format.TimestampType:
		field.Kind, field.Tick = table.Time, logical.Unit.Value.Duration()
		return asInts(t, false)
	case *format.Float16Type:
		field.Kind, field.Single = table.Float, true
		return asHalves
	case nil, *format.StringType, *format.EnumType:
		return choosePhysical(t, field)
	}
	return nil
}

func choosePhysical(t parquet.Type, field *table.Field) converter {
	switch t.Kind() {
	case parquet.Boolean:
		field.Kind = table.Bool
		return asBools
	case parquet.Int32, parquet.Int64:
		field.Kind = table.Int
		return asInts(t, false)
	case parquet.Int96:
		field.Kind, field.Tick = table.Time, time.Microsecond
		return asMicroseconds
	case parquet.Float, parquet.Double:
		field.Kind, field.Single = table.Float, t.Kind() == parquet.Float
		return asFloats(t)
	case parquet.ByteArray:
		field.Kind = table.String
		return asStrings
	case parquet.FixedLenByteArray:
		field.Kind = table.String
		return asText(t, func(text, value []byte) []byte { return append(text, value...) })
	}
	return nil
}

func asBlanks(_ encoding.Values, count int, _ *table.Column) table.Column {
	return table.Column{Column: ids.Column{Offsets: make([]int64, count+1)}}
}

func asBools(data encoding.Values, count int, scratch *table.Column) table.Column {
	bits := data.Boolean()
	scratch.Ints = scratch.Ints[:0]
	for i := range count {
		scratch.Ints = append(scratch.Ints, int64(bits[i/8]>>(i%8)&1))
	}
	return *scratch
}

// asMicroseconds reads the timestamps of Spark and Impala: nanoseconds into a Julian day.
func asMicroseconds(data encoding.Values, _ int, scratch *table.Column) table.Column {
	const julian1970, perDay = 2440588, int64(24 * time.Hour / time.Microsecond)
	scratch.Ints = scratch.Ints[:0]
	for _, value := range data.Int96() {
		scratch.Ints = append(scratch.Ints, (int64(int32(value[2]))-julian1970)*perDay+(int64(value[1])<<32|int64(value[0]))/1000)
	}
	return *scratch
}

func asHalves(data encoding.Values, _ int, scratch *table.Column) table.Column {
	values, size := data.FixedLenByteArray()
	scratch.Floats = scratch.Floats[:0]
	for value := range slices.Chunk(values, size) {
		scratch.Floats = append(scratch.Floats, table.Half(float16.FromLEBytes(value)))
	}
	return *scratch
}

func asInts(t parquet.Type, unsigned bool) converter {
	return func(data encoding.Values, _ int, scratch *table.Column) table.Column {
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
	return func(data encoding.Values, _ int, scratch *table.Column) table.Column {
		if t.Kind() == parquet.Double {
			return table.Column{Floats: data.Double()}
		}
		scratch.Floats = widen(scratch.Floats, data.Float())
		return *scratch
	}
}

func asStrings(data encoding.Values, _ int, scratch *table.Column) table.Column {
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
	return func(data encoding.Values, _ int, scratch *table.Column) table.Column {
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
			for value := range slices.Chunk(data.FixedLenByteArray()) {
				add(value)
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
	if small, ok := narrow(value); ok && scale <= 0 {
		return strconv.AppendInt(text, small, 10)
	}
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

// narrow returns a two's-complement integer that fits an int64, as ids declared NUMBER(38) nearly always do.
func narrow(value []byte) (number int64, ok bool) {
	if len(value) > 0 && value[0] >= 0x80 {
		number = -1
	}
	for _, b := range value {
		if number<<8>>8 != number {
			return 0, false
		}
		number = number<<8 | int64(b)
	}
	return number, true
}
