package table

import (
	"fmt"
	"regexp"
	"strings"
)

// Operator is what a condition asks of a value.
type Operator string

// The operators.
const (
	Equal          Operator = "="
	NotEqual       Operator = "!="
	Less           Operator = "<"
	LessOrEqual    Operator = "<="
	Greater        Operator = ">"
	GreaterOrEqual Operator = ">="
	IsNull         Operator = "is null"
	IsNotNull      Operator = "is not null"
)

// Condition is one comparison that rows must pass.
type Condition struct {
	Column   string // A name, in any letter case, or a position from 1.
	Operator Operator
	Literal  string
	Quoted   bool // Whether Literal was in quotes, which keeps it from being a number.
}

const columnSyntax = "^\\s*(\"[^\"]+\"|`[^`]+`|[^\\s\"`'=!<>()][^=!<>()]*?)"

var (
	nullSyntax       = regexp.MustCompile(columnSyntax + `\s+(?i:is\s+(not\s+)?null)\s*$`)
	comparisonSyntax = regexp.MustCompile(columnSyntax + `\s*(==?|!=|<>|<=?|>=?)\s*('(?:[^']|'')*'|"(?:[^"]|"")*"|[^\s'"=!<>][^'"=<>]*?)\s*$`)
	logicSyntax      = regexp.MustCompile(`(?i)\s(and|or)\s|&&|\|\|`)
	dateLikeSyntax   = regexp.MustCompile(`^\d+[-/]\d+[-/]\d+`)
)

// ParseCondition reads a comparison such as "day>=2027-01-01", "kind = 'page view'" or "user is not null".
func ParseCondition(text string) (Condition, error) {
	refuse := func(cause string) (Condition, error) {
		return Condition{}, fmt.Errorf("--where %q: %s", text, cause)
	}
	var c Condition
	if match := nullSyntax.FindStringSubmatch(text); match != nil {
		if c = (Condition{Column: match[1], Operator: IsNull}); match[2] != "" {
			c.Operator = IsNotNull
		}
	} else if match := comparisonSyntax.FindStringSubmatch(text); match != nil {
		c = Condition{Column: match[1], Operator: Operator(strings.NewReplacer("==", "=", "<>", "!=").Replace(match[2]))}
		c.Literal, c.Quoted = unquote(match[3])
	}
	name, quotedName := unquote(c.Column)
	if c.Operator == "" || !quotedName && logicSyntax.MatchString(name) || !c.Quoted && logicSyntax.MatchString(c.Literal) {
		return refuse("expected one comparison, such as day>=2027-01-01 or 'user is not null'; repeat --where for more")
	}
	if !c.Quoted && strings.EqualFold(c.Literal, "null") {
		return refuse(`nothing equals null; write "is null" or "is not null"`)
	}
	if _, isTime := ParseTime(c.Literal); !isTime && !c.Quoted && c.orders() && dateLikeSyntax.MatchString(c.Literal) {
		return refuse("write a date as 2027-01-31 and a time as 2027-01-31T09:30:00, or quote the value to compare it as text")
	}
	c.Column = name
	return c, nil
}

func unquote(text string) (plain string, quoted bool) {
	if text == "" || !strings.ContainsAny(text[:1], "'\"`") || len(text) < 2 || text[len(text)-1] != text[0] {
		return text, false
	}
	return strings.ReplaceAll(text[1:len(text)-1], text[:1]+text[:1], text[:1]), true
}

// orders reports whether the condition asks which of two values comes first.
func (c Condition) orders() bool {
	return c.Operator == Less || c.Operator == LessOrEqual || c.Operator == Greater || c.Operator == GreaterOrEqual
}

func (c Condition) asksForNull() bool { return c.Operator == IsNull || c.Operator == IsNotNull }
