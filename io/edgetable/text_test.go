package edgetable_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
	"github.com/walkbeam/walkbeam/io/source"
)

// readText returns the rows of a file as "src dst weight key", with those of the four that it has.
func readText(t *testing.T, content string, options edgetable.Options) (string, error) {
	t.Helper()
	inputs, err := source.Find(t.Context(), []string{texttest.Write(t, content)})
	if err != nil {
		return "", err
	}
	plan, err := edgetable.NewPlan(t.Context(), inputs, options)
	if err != nil {
		return "", err
	}
	var shown []string
	_, err = edgetable.Read(t.Context(), plan.Splits[0], options, func(rows edgetable.Rows) error {
		for i := range rows.Len() {
			row := rows.Src.Text(i) + " " + rows.Dst.Text(i)
			if rows.Weights != nil {
				row += fmt.Sprint(" ", rows.Weights[i])
			}
			if rows.Keys.Len() > 0 {
				row += " " + rows.Keys.Text(i)
			}
			shown = append(shown, row)
		}
		return nil
	})
	return strings.Join(shown, "; "), err
}

// expectText takes a result that starts with "!" for a phrase of the error.
func expectText(t *testing.T, options edgetable.Options, cases texttest.Cases) {
	t.Helper()
	for content, want := range cases {
		got, err := readText(t, content, options)
		if phrase, refused := strings.CutPrefix(want, "!"); refused {
			if fault.KindOf(err) != fault.BadData || !strings.Contains(err.Error(), phrase) {
				t.Errorf("%q gave %q, %v; want an error with %q", content, got, err, phrase)
			}
		} else if got != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestWeightsAsSpreadsheetsSpellThem(t *testing.T) {
	expectText(t, edgetable.Options{}, texttest.Cases{
		"a;b;0,5\nb;c;1,250\n":              "a b 0.5; b c 1.25",
		"a\tb\t1.234,5\nb\tc\t2,5E-01\n":    "a b 1234.5; b c 0.25",
		"a,b,\"1,234.5\"\nb,c,1.250\n":      "a b 1234.5; b c 1.25",
		"a,b,+2\nb,c,\"1,000,000\"\nc,d,.5": "a b 2; b c 1e+06; c d 0.5",
		"a;b;0.5\nb;c;1.250\n":              "a b 0.5; b c 1.25",
		"a\tb\t7\nb\tc\t1,250\n":            "!decimals or thousands",
		"a;b;0,5\nb;c;1.250\n":              "!decimals or thousands",
		"a;b;1\u00a0234,5\nb;c;1'000\n":     "a b 1234.5; b c 1000",
		"a b 1\nb c 2\nc d heavy\n":         `!line 3, column "3"`,
		"1 2 NaN\n2 3 1\n":                  "!line 1",
		"src,dst,weight\na,b,1\nb,c,5%\n":   `!"5%" is not a number`,
	})
}

func TestAFirstRowOfWordsIsDataOnlyIfAnIDRecurs(t *testing.T) {
	expectText(t, edgetable.Options{}, texttest.Cases{"a,b\nc,d\nd,a\n": "a b; c d; d a", "a,b\nc,d\nd,e\n": "!--no-header"})
}

func TestTriplesInText(t *testing.T) {
	expectText(t, edgetable.Options{Shape: edgetable.Triples}, texttest.Cases{
		"a\tlikes\tb\nb\tlikes\tc\n":          "a b likes; b c likes",
		"1 7 2\n":                             "1 2 7",
		"Tail,Head,Relation\nb,a,likes\n":     "a b likes",
		"<x:a> <x:likes> \"b\"@en .\n":        `x:a "b"@en x:likes`,
		`{"head":1,"relation":"p","tail":2}`:  "1 2 p",
		"head,relation,tail\na,likes,b\nb,,c": `!line 3, column "relation"`,
		"src,dst\na,b\n":                      "!--relation",
	})
}

func TestAGraphColumnInText(t *testing.T) {
	expectText(t, edgetable.Options{Shape: edgetable.Graphs}, texttest.Cases{
		"graph\tsrc\tdst\tweight\ng1\ta\tb\t2\n": "a b 2 g1",
		"Graph;u;v\n7;1;2\n":                     "1 2 7",
		"src,dst\na,b\n":                         "a b",
	})
	expectText(t, edgetable.Options{Shape: edgetable.Graphs, Graph: "1"}, texttest.Cases{"7 1 2\n": "1 2 7"})
}

func TestIDsThatLookLikeOtherFormatsAreDelimitedText(t *testing.T) {
	expectText(t, edgetable.Options{}, texttest.Cases{
		"<s>\tthe\t1\n":              "<s> the 1",
		"[[A]]\t[[B]]\t1\n":          "[[A]] [[B]] 1",
		"{1F},{2E},1\n":              "{1F} {2E} 1",
		"graph,src,dst\n1,2,3\n":     "2 3",
		"% symptoms\n1 2\n":          "1 2",
		"<x:a>\t<x:b>\n<x:b>\t<x:c>": "<x:a> <x:b>; <x:b> <x:c>",
	})
}
