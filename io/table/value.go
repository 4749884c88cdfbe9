package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/walkbeam/walkbeam/model/ids"
)

const secondsPerDay = 24 * 60 * 60

// Value is one value spelled out, as a folder's name or a table's log has it. Nil is null.
type Value []byte

// Repeat returns a column of the field's kind with value in every row.
func (f Field) Repeat(value Value, rows int) (c Column, err error) {
	if c.Kind = f.Kind; value == nil {
		c.Nulls = slices.Repeat([]bool{true}, rows)
	}
	switch f.Kind {
	case Int, Bool, Date, Time:
		var number int64
		if value != nil {
			number, err = f.parseInt(string(value))
		}
		c.Ints = slices.Repeat([]int64{number}, rows)
	case Float:
		var number float64
		if value != nil {
			number, err = strconv.ParseFloat(string(value), f.floatBits())
		}
		c.Floats = slices.Repeat([]float64{number}, rows)
	default:
		c.Reset(ids.String)
		for range rows {
			c.AppendString(value)
		}
	}
	if err != nil {
		return Column{}, fmt.Errorf("column %q has type %s, which %s is no value of", f.Name, f.Type, Quote(value))
	}
	return c, nil
}

func (f Field) floatBits() int {
	if f.Single {
		return 32
	}
	return 64
}

func (f Field) parseInt(text string) (int64, error) {
	switch f.Kind {
	case Bool:
		if yes, err := strconv.ParseBool(text); !yes {
			return 0, err
		}
		return 1, nil
	case Date, Time:
		t, ok := ParseTime(text)
		if !ok {
			return 0, strconv.ErrSyntax
		}
		if f.Kind == Date {
			return t.Truncate(24*time.Hour).Unix() / secondsPerDay, nil
		}
		return t.Unix()*int64(time.Second/f.Tick) + int64(t.Nanosecond())/int64(f.Tick), nil
	default:
		return strconv.ParseInt(text, 10, 64)
	}
}

// Instant returns the time that a value of a Date or Time field stands for.
func (f Field) Instant(value int64) time.Time {
	if f.Kind == Date {
		return time.Unix(value*secondsPerDay, 0).UTC()
	}
	perSecond := int64(time.Second / f.Tick)
	return time.Unix(value/perSecond, value%perSecond*int64(f.Tick)).UTC()
}

// ParseTime reads a date, year first, and perhaps a time of day after "T" or a space. One that names
// no zone is in UTC.
func ParseTime(text string) (time.Time, bool) {
	text = strings.TrimSuffix(text, " UTC")
	layout := time.DateOnly
	if len(text) < len(layout) {
		return time.Time{}, false
	}
	if text[4] == '/' {
		layout = "2006/01/02"
	}
	if clock := text[len(layout):]; clock != "" {
		if clock[0] != 'T' && clock[0] != ' ' {
			return time.Time{}, false
		}
		layout += clock[:1] + clockLayout(clock[1:])
	}
	t, err := time.ParseInLocation(layout, text, time.UTC)
	return t, err == nil
}

func clockLayout(text string) string {
	layout, zone := "15:04", ""
	if at := strings.IndexAny(text, "Z+- "); at >= 0 {
		text, zone = text[:at], text[at:]
	}
	if strings.Count(text, ":") == 2 {
		layout = time.TimeOnly
	}
	if rest, spaced := strings.CutPrefix(zone, " "); spaced {
		layout, zone = layout+" ", rest
	}
	switch len(zone) {
	case 0:
		return layout
	case len("+01"):
		return layout + "Z07"
	case len("+0100"):
		return layout + "Z0700"
	default:
		return layout + "Z07:00"
	}
}

// PlainDecimal spells a decimal number with no exponent and no zeros after its last digit, so that a
// whole number is the same id as the integer. Other text is returned as it is.
func PlainDecimal(text string) Value {
	number := parseNumber(text)
	if number == nil {
		return append(Value{}, text...)
	}
	digits, _ := number.FloatPrec()
	return Value(number.FloatString(digits))
}

// Half returns the value of a 16-bit float. Arrow's conversion gets those below 2⁻¹⁴ wrong.
func Half(half float16.Num) float64 {
	const exponent, mantissa = 0x7c00, 0x3ff
	if bits := half.Uint16(); bits&exponent == 0 {
		return math.Copysign(math.Ldexp(float64(bits&mantissa), -24), float64(half.Float32()))
	}
	return float64(half.Float32())
}
