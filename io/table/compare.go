package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/walkbeam/walkbeam/model/ids"
)

// order is how a value relates to a literal. The first three are the results of [cmp.Compare].
type order int

const (
	below order = iota - 1
	same
	above
	different // Neither below nor above, as a word is to a number.
	unordered // NaN, which passes no comparison.
)

func (op Operator) accepts(o order) bool {
	switch o {
	case below:
		return op == Less || op == LessOrEqual || op == NotEqual
	case same:
		return op == Equal || op == LessOrEqual || op == GreaterOrEqual
	case above:
		return op == Greater || op == GreaterOrEqual || op == NotEqual
	default:
		return o == different && op == NotEqual
	}
}

// Comparison is a condition made ready for the values of one field.
type Comparison struct {
	Condition
	DecimalComma bool // As in [Batch].

	field   Field
	text    []byte
	number  *big.Rat // Nil unless the literal is a number or, for a field that is not text, stands for one.
	float   float64
	floor   int64 // Of number, as far as an int64 goes.
	atFloor order // How floor relates to number.
	time    time.Time
	isTime  bool
	isBool  bool
}

// The exponent is short so that exact arithmetic stays cheap.
var numberSyntax = regexp.MustCompile(`^[+-]?(\d{1,400}(\.\d{0,400})?|\.\d{1,400})([eE][+-]?\d{1,3})?$`)

func parseNumber(text string) *big.Rat {
	if !numberSyntax.MatchString(text) {
		return nil
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

// On prepares to compare the values of a field. It reports a literal that is not of the field's type.
func (c Condition) On(field Field) (*Comparison, error) {
	on := &Comparison{Condition: c, field: field, text: []byte(c.Literal)}
	on.time, on.isTime = ParseTime(c.Literal)
	yes := strings.EqualFold(c.Literal, "true")
	on.isBool = !c.Quoted && (yes || strings.EqualFold(c.Literal, "false"))
	needs := ""
	switch field.Kind {
	case Int, Float:
		on.number, needs = parseNumber(c.Literal), "a number"
	case Bool:
		if value, err := field.parseInt(strings.ToLower(c.Literal)); err == nil {
			on.number = big.NewRat(value, 1)
		}
		needs = "true or false"
	case Date, Time:
		if needs = "a date or time like 2027-01-31 or 2027-01-31T09:30:00"; on.isTime {
			on.number = field.ticks(on.time)
		}
	case String, Text:
		// A declared string is the same only as itself, but "10" still comes after "9".
		if !c.Quoted && (field.Kind == Text || c.orders()) {
			on.number = parseNumber(c.Literal)
		}
	default:
		return nil, fmt.Errorf("column %q has type %s, which --where cannot compare", field.Name, field.Type)
	}
	if on.number != nil {
		on.round()
	} else if needs != "" && !c.asksForNull() {
		return nil, fmt.Errorf("column %q has type %s, so --where must compare it with %s, not %q", field.Name, field.Type, needs, c.Literal)
	}
	return on, nil
}

// ticks returns t in the unit of a Date or Time field.
func (f Field) ticks(t time.Time) *big.Rat {
	tick := f.Tick
	if f.Kind == Date {
		tick = 24 * time.Hour
	}
	seconds := new(big.Rat).Add(big.NewRat(t.Unix(), 1), big.NewRat(int64(t.Nanosecond()), int64(time.Second)))
	return seconds.Mul(seconds, big.NewRat(int64(time.Second), int64(tick)))
}

// round finds the literal's neighbours among integers and floats, so that rows need no exact arithmetic.
func (c *Comparison) round() {
	if c.float, _ = c.number.Float64(); c.field.Single {
		single, _ := c.number.Float32()
		c.float = float64(single)
	}
	switch floor := new(big.Int).Div(c.number.Num(), c.number.Denom()); {
	case floor.IsInt64():
		c.floor = floor.Int64()
	case floor.Sign() < 0:
		c.floor = math.MinInt64
	default:
		c.floor = math.MaxInt64
	}
	c.atFloor = order(big.NewRat(c.floor, 1).Cmp(c.number))
}

// Passes reports whether a row meets the condition. It is an error if text cannot be compared as asked.
func (c *Comparison) Passes(values *Column, row int) (bool, error) {
	if null := values.IsNull(row) || values.Kind == Text && len(values.At(row)) == 0; null || c.asksForNull() {
		return c.asksForNull() && null == (c.Operator == IsNull), nil
	}
	o, err := c.compare(values, row)
	return err == nil && c.Operator.accepts(o), err
}

func (c *Comparison) compare(values *Column, row int) (order, error) {
	switch {
	case values.Kind == String || values.Kind == Text:
		return c.compareText(values.At(row), values.Kind)
	case c.number == nil:
		return different, nil
	case values.Kind != Float:
		return c.compareInt(values.Ints[row]), nil
	case math.IsNaN(values.Floats[row]):
		return unordered, nil
	default:
		return order(cmp.Compare(values.Floats[row], c.float)), nil
	}
}

func (c *Comparison) compareInt(value int64) order {
	if value == c.floor {
		return c.atFloor
	}
	return order(cmp.Compare(value, c.floor))
}

func (c *Comparison) compareText(text []byte, kind Kind) (order, error) {
	switch {
	case bytes.Equal(text, c.text):
		return same, nil
	case c.isTime:
		t, ok := ParseTime(string(bytes.TrimSpace(text)))
		if !ok {
			return 0, fmt.Errorf("%s is not a date or time like 2027-01-31T09:30:00, which --where compares it with", Quote(text))
		}
		return order(t.Compare(c.time)), nil
	case c.number != nil:
		return c.compareNumber(bytes.TrimSpace(text))
	case c.isBool && kind == Text && bytes.EqualFold(text, c.text):
		return same, nil
	default:
		return order(bytes.Compare(text, c.text)), nil
	}
}

func (c *Comparison) compareNumber(text []byte) (order, error) {
	if value, ok := ids.ParseInt(text); ok {
		return c.compareInt(value), nil
	}
	spelled := string(text)
	if c.DecimalComma {
		spelled = strings.Replace(spelled, ",", ".", 1)
	}
	value, err := strconv.ParseFloat(spelled, 64)
	switch isNumber := err == nil || errors.Is(err, strconv.ErrRange); {
	case !c.orders() && (!isNumber || math.IsNaN(value)):
		return different, nil
	case !isNumber:
		return 0, fmt.Errorf("%s is not a number, which --where compares it with", Quote(text))
	case math.IsNaN(value):
		return unordered, nil
	case value == c.float: // Long numbers that differ may round to the same float.
		if exact := parseNumber(spelled); exact != nil {
			return order(exact.Cmp(c.number)), nil
		}
	}
	return order(cmp.Compare(value, c.float)), nil
}
