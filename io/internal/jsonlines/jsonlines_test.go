package jsonlines_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/jsonlines"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
	"github.com/walkbeam/walkbeam/io/table"
)

var good = texttest.Cases{
	`{"src":1,"dst":9007199254740993}` + "\n\n" + ` { "dst" : "caf\u00e9 \"x\"", "w": 1e-3, "src": 2 } `: `[src|dst|w] 1|9007199254740993|null; 2|café "x"|1e-3`,

	"[1, 2, 0.5]\n[\"a\", null]\n":         "1|2|0.5; a|null|null",
	"{\"a\":1}\n{\"a\":[1]}\n{\"a\":true}": "[a] 1; !line 2; !line 3",

	"{\"a\":1}\n{\"a\":2\n{\"a\":2} 3\n{\"a\" 2}\n{\"a\":x}\n{\"a\":\"\\q\"}\n[1]\n": "[a] 1; !line 2; !line 3; !line 4; !line 5; !line 6; !line 7",
}

var bad = texttest.Cases{
	"[\n {\"src\": 1, \"dst\": 2}\n]\n":     "jq -c",
	"[{\"src\": 1, \"dst\": 2}]\n":          "jq -c",
	"{\n \"src\": 1,\n \"dst\": 2\n}\n":     "jq -c",
	"{\"a\":" + strings.Repeat("[", 10_000): "limit of 100 levels",
}

func TestColumnsKeepTheirDeclaredKinds(t *testing.T) {
	path := texttest.Write(t, `{"s":"1","tags":{"s":[2,"]"]},"n":1}`)
	layout, err := jsonlines.Format{}.Describe(t.Context(), path, table.Hints{})
	if err != nil || len(layout.Fields) != 3 || layout.Fields[1].Kind != table.Unsupported {
		t.Fatalf("got %+v, %v", layout, err)
	}
	var kinds []table.Kind
	err = jsonlines.Format{}.Scan(t.Context(), path, table.Hints{}, layout.Parts[0], []int{0, 2}, func(b *table.Batch) error {
		kinds = append(kinds, b.Columns[0].Kind, b.Columns[1].Kind)
		return nil
	})
	if err != nil || !slices.Equal(kinds, []table.Kind{table.String, table.Int}) {
		t.Errorf("got %v, %v; want a string and an integer", kinds, err)
	}
}

func TestFilesAreRead(t *testing.T) { good.Reads(t, jsonlines.Format{}, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, jsonlines.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, jsonlines.Format{}) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, jsonlines.Format{}, good, bad) }
