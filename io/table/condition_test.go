package table_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/walkbeam/walkbeam/io/table"
	"github.com/walkbeam/walkbeam/model/ids"
)

func ExampleParseCondition() {
	condition, _ := table.ParseCondition("day >= 2027-01-01")
	comparison, _ := condition.On(table.Field{Kind: table.Text})
	days := table.Column{Kind: table.Text, Column: ids.Strings("2026-12-31", "2026-12-31T23:30:00-01:00", "")}
	for row := range days.Len() {
		fmt.Println(comparison.Passes(&days, row))
	}
	// Output:
	// false <nil>
	// true <nil>
	// false <nil>
}

func TestParseCondition(t *testing.T) {
	for text, want := range map[string]string{
		"day>=2027-01-01":             "{day >= 2027-01-01 false}",
		" user id  IS  NOT null ":     "{user id is not null  false}",
		"is is null":                  "{is is null  false}",
		"a == -1":                     "{a = -1 false}",
		"ts<2027-01-01 10:00 ":        "{ts < 2027-01-01 10:00 false}",
		`"a<b and c" <> 'it''s or ='`: "{a<b and c != it's or = true}",
		"`x y`=\"\"":                  "{x y =  true}",
		"note='x is null'":            "{note = x is null true}",
	} {
		if got, err := table.ParseCondition(text); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q gave %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "day", "day>", "=3", "a=>3", "a>1 and b<2", "a=1 OR b is null", "a is null and b is null", "1<a<3", "a in (1)",
		"a = null", "a='open", "lower(a)=b", "day>=01/02/2027", "day<2027-02-30",
	} {
		if got, err := table.ParseCondition(text); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func compare(t *testing.T, field table.Field, text string) *table.Comparison {
	t.Helper()
	condition, err := table.ParseCondition(text)
	if err != nil {
		t.Fatal(err)
	}
	comparison, err := condition.On(field)
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

var (
	integer = table.Field{Kind: table.Int}
	double  = table.Field{Kind: table.Float}
	text    = table.Field{Kind: table.Text}
	str     = table.Field{Kind: table.String}
	date    = table.Field{Kind: table.Date}
	millis  = table.Field{Kind: table.Time, Tick: time.Millisecond}
)

func TestComparisons(t *testing.T) {
	for _, c := range []struct {
		field                   table.Field
		condition, pass, others string // Values are separated by bars; those that cannot be judged end in "?".
	}{
		{integer, "x>1.5", "2", "1|-2"},
		{integer, "x<=-1.5", "-2", "-1"},
		{integer, "x=9007199254740993", "9007199254740993", "9007199254740992"},
		{integer, "x<1e30", "9223372036854775807", ""},
		{integer, "x>-1e30", "-9223372036854775808", ""},
		{integer, "x!='2'", "1|3", "2"},
		{double, "x!=0.1", "0.2|Inf", "0.1|NaN"},
		{table.Field{Kind: table.Float, Single: true}, "x<=0.1", "0.1", "0.1000001"},
		{table.Field{Kind: table.Bool}, "x=TRUE", "true", "false"},
		{date, "x<2027-01-01T00:00:01", "2027-01-01|1969-12-31", "2027-01-02|9999-12-31"},
		{millis, "x>2027-01-01 01:00:00.0005+01", "2027-01-01 00:00:00.001", "2027-01-01"},
		{text, "x>9", "10|9.5| 1e3 |+11|99999999999999999999", "9|09|-10|NaN|ten?"},
		{text, "x=18446744073709551615", "18446744073709551615.0", "18446744073709551614|word"},
		{text, "x!=7", "8|word|nan", "7|007|7.0"},
		{text, "x='007'", "007", "7"},
		{text, "x=true", "True|TRUE", "false|1"},
		{text, "x>='2027-01-01'", "2027/01/01|2026-12-31 23:00 -0100|2027-01-01 00:00:00 UTC", "2027-01-01T00:30:00+01:00|1/2/2027?"},
		{str, "x=7", "7", "007|7.0"},
		{str, "x>9", "10", "8|word?"},
		{str, "x<b", "a|B", "b|é"},
	} {
		comparison := compare(t, c.field, c.condition)
		for value := range strings.FieldsFuncSeq(c.pass+"|"+c.others, func(r rune) bool { return r == '|' }) {
			value, unjudged := strings.CutSuffix(value, "?")
			column, _ := c.field.Repeat(table.Value(value), 1)
			if got, err := comparison.Passes(&column, 0); got != slices.Contains(strings.Split(c.pass, "|"), value) || (err != nil) != unjudged {
				t.Errorf("%s %q: %s gave %t, %v", c.field.Kind, value, c.condition, got, err)
			}
		}
		null, _ := c.field.Repeat(nil, 1)
		for condition, want := range map[string]bool{c.condition: false, "x is null": true, "x is not null": false} {
			if got, err := compare(t, c.field, condition).Passes(&null, 0); got != want || err != nil {
				t.Errorf("a null %s: %s gave %t, %v", c.field.Kind, condition, got, err)
			}
		}
	}
}

func TestLiteralsOfAnotherTypeAreRefused(t *testing.T) {
	for _, field := range []table.Field{integer, double, date, millis, {Kind: table.Bool}, {Kind: table.Unsupported}} {
		if _, err := (table.Condition{Operator: table.Equal, Literal: "soon"}).On(field); err == nil {
			t.Errorf("a column of kind %s was compared with a word", field.Kind)
		}
	}
}

// Skipping must never lose a row. Each list is in the order that statistics of its field have.
func TestBoundsExcludeOnlyWhatFails(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for field, sorted := range map[table.Field][]string{
		integer: {"-3", "0", "1", "2", "10"},
		text:    {"-3.5", "0", "9", "10", "18446744073709551615"},
		date:    {"1969-12-31", "2027-01-01", "2027-01-02"},
		str:     {"10", "2027-01-01", "2027-01-01T01:00+09:00", "2027-01-01T23:00-09:00", "2027-01-02", "2027-01-05", "9", "a", "é"},
	} {
		excluded := 0
		for range 3000 {
			operator, quote := []string{"=", "!=", "<", "<=", ">", ">="}[rng.IntN(6)], []string{"", "'"}[rng.IntN(2)]
			comparison := compare(t, field, "x"+operator+quote+sorted[rng.IntN(len(sorted))]+quote)
			low := rng.IntN(len(sorted))
			within := sorted[low : low+1+rng.IntN(len(sorted)-low)]
			if !comparison.Excludes(field.Between(table.Value(within[0]), table.Value(within[len(within)-1]))) {
				continue
			}
			excluded++
			for _, value := range within {
				column, _ := field.Repeat(table.Value(value), 1)
				if passes, _ := comparison.Passes(&column, 0); passes {
					t.Fatalf("%v excludes %q, of which %q passes", comparison.Condition, within, value)
				}
			}
		}
		if excluded < 300 {
			t.Errorf("only %d ranges of kind %s were excluded", excluded, field.Kind)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("x>=2027-01-01T10:00+01", "2027-01-01 09:00:00.5 UTC")
	f.Add("`a b` != '1''2'", "1e999")
	f.Add("x<-.5e3", "-500")
	f.Fuzz(func(t *testing.T, spelled, value string) {
		condition, err := table.ParseCondition(spelled)
		for _, field := range []table.Field{integer, double, text, str, date, millis} {
			comparison, typeErr := condition.On(field)
			column, valueErr := field.Repeat(append(table.Value{}, value...), 1)
			if err != nil || typeErr != nil || valueErr != nil {
				continue
			}
			if passes, _ := comparison.Passes(&column, 0); passes && comparison.Excludes(field.Only(append(table.Value{}, value...))) {
				t.Errorf("%s %q both passes and is excluded", field.Kind, value)
			}
		}
	})
}

func TestEveryFiniteHalfHasItsValue(t *testing.T) {
	for bits := range uint16(0x7c00) {
		want := float64(bits&0x3ff) * 0x1p-24
		if exponent := int(bits >> 10); exponent > 0 {
			want = math.Ldexp(want+0x1p-14, exponent-1)
		}
		if got, minus := table.Half(float16.FromBits(bits)), table.Half(float16.FromBits(bits|0x8000)); got != want || minus != -want {
			t.Fatalf("%#x is %g and its negative %g, want %g", bits, got, minus, want)
		}
	}
}
