package delimited_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/delimited"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
	"github.com/walkbeam/walkbeam/io/table"
)

var separators = texttest.Cases{
	"src,dst\na,b\n":                 "[src|dst] a|b",
	"src;dst;w\na,1;b,2;0,5\n":       "[src|dst|w] a,1|b,2|0,5",
	"src|dst\na b|c\n":               "[src|dst] a b|c",
	"src,dst\na|x,b;y\nc|x,d;y\n":    "[src|dst] a|x|b;y; c|x|d;y",
	"New York\tLyon, FR\t1\n":        "New York|Lyon, FR|1",
	"  1   2\n3\t4 \n":               "1|2; 3|4",
	"1 2\t5\n2 3\t6\n":               "1|2|5; 2|3|6",
	"1 2 0,5\n2 3 1,5\n":             "1|2|0,5; 2|3|1,5",
	"1,2,x;y\n2,3,y;z\n":             "1|2|x;y; 2|3|y;z",
	"Route 66,Route 5\nA 1,B 2\n":    "? Route 66|Route 5; A 1|B 2",
	"1\t2\tfrom a to b\n2\t3\tc\n":   "1|2|from a to b; 2|3|c",
	"sep=;\n1,5;2,5\n":               "1,5|2,5",
	"src,dst,,\na,b,,\n,,,\nb,c,,\n": "[src|dst||] a|b||; b|c||",
}

var padding = texttest.Cases{
	"src, dst\na, b\nb,c\n":        "[src|dst] a|b; b|c",
	"2, 1\n1, 2\n":                 "2|1; 1|2",
	"src,dst\n1 ,2\n2,3\n":         "[src|dst] 1|2; 2|3",
	"src,dst\n a,b\na,b\n   \n":    "[src|dst]  a|b; a|b",
	"src , dst\n\" a\" , \"b\" \n": "[src|dst]  a|b",
}

var quotes = texttest.Cases{
	"\"src\",\"dst\"\n\"a,\"\"b\"\"\",5\" disk\n": `[src|dst] a,"b"|5" disk`,
	"src,dst\n\"a\nb\",c\nd,e,f\n":                "[src|dst] a\nb|c; !line 4",
	"src\tdst\n\"a\nb\"\tc\n":                     "[src|dst] a\nb|c",
	"\"New York\" Lyon 1\n":                       "New York|Lyon|1",
	"src,dst\n\"a\"b,c\nd,e\n":                    "[src|dst] !line 2; d|e",

	// Tab-separated files often have no quoting.
	"src\tdst\n\"Weird Al\" Y\t\"x\nthe\ta\n\"\tthe\n\"\tof\nb\t12\"\n": `[src|dst] "Weird Al" Y|"x; the|a; "|the; "|of; b|12"`,

	// Spark escapes with a backslash, which a Windows path may end in.
	"src,dst\n" + `"say \"a, b\"","5\""` + "\n" + `"C:\d\","E:\"`: `[src|dst] say "a, b"|5"; C:\d\|E:\`,
}

var comments = texttest.Cases{
	"# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n% note\n#2\t3\n3\t1\n": "1|2; 3|1",

	"#one two\n# a b\n1 2\n  # c\n2 3 # remark\n": "1|2; 2|3",
	"# source target weight\na b 1\n":             "[source|target|weight] a|b|1",
	"#src,dst\na,b\n":                             "[src|dst] a|b",
	"# from, to\nsrc,dst\na,b\n":                  "[src|dst] a|b",
	"#u\tv\n1\t2\n":                               "1|2",
	"src,dst\n#tag,b\n%20,#c\n##ing,#\n#,a\n":     "[src|dst] #tag|b; %20|#c; ##ing|#; #|a",
	"src,dst\n1,2\n2,3\n#tag,4\n":                 "[src|dst] 1|2; 2|3; #tag|4",
	"src,dst\na,b\n# note\n# well, then\n#,,x\n":  "[src|dst] a|b",
	"src,dst\na,b\n% change,b\n\"% x\",b\n":       "[src|dst] a|b; !line 3; % x|b",
	"# export\nsrc,dst\na,b\n% change,b\nb,c\n":   "[src|dst] a|b; !line 4; b|c",
	"% export\nsrc,dst\na,b\n% well,then\nb,c\n":  "[src|dst] a|b; b|c",
	"% made by,me\nsrc,dst\na,b\n":                "[src|dst] a|b",
	"% change,b\na,b\nb,c\n":                      "? !line 1; a|b; b|c",
	"# say \"hi\nsrc,dst\n# b,c\na,\"b\"\n":       "[src|dst] a|b",
	"# only\n% comments\n":                        "",
}

var headers = texttest.Cases{
	"TO,From\na,b\n":                       "[TO|From] a|b",
	"user,item,n\na,b,1\n":                 "[user|item|n] a|b|1",
	"a,b,1\nc,d,2\n":                       "a|b|1; c|d|2",
	"7,x\n8,y\n":                           "7|x; 8|y",
	"a,b\nc,d\n":                           "? a|b; c|d",
	"1 2 NaN\n2 3 1\n":                     "1|2|NaN; 2|3|1",
	"src,dst\n":                            "[src|dst]",
	"src,dst\na,b\n\ufeffsrc,dst\nb,c\n":   "[src|dst] a|b; b|c",
	"\"from\" \"to\"\n\"1\" \"a\" \"b\"\n": "[|from|to] 1|a|b",
	"src,dst\n1,2,3\n":                     "[src|dst] !line 2",
	"src,dst,note\na,b\nb,c,x\nc,d\n":      "[src|dst|note] a|b|; b|c|x; c|d|",
	"a\tb\t1\nfrom\tto\t2\nb\tc\t3\n":      "a|b|1; from|to|2; b|c|3",
}

var titles = texttest.Cases{
	"Edges from A to B\n\nsrc,dst\na,b\n":             "[src|dst] a|b",
	"Report,\nExported,2027-01-01\n,\nsrc,dst\na,b\n": "[src|dst] a|b",
	"Report,,\nRows,2,\nuser,item,n\na,b,1\nb,c,2\n":  "[user|item|n] a|b|1; b|c|2",
	"My edges\nsource target\n1 2\n":                  "[source|target] 1|2",
	"My small graph\n1\t2\n2\t3\n":                    "1|2; 2|3",
	"a\nb,c\nc,d\n":                                   "a|; b|c; c|d",
	"34\n1 2\n2 3\n":                                  "34|; 1|2; 2|3",
	"a,b,\nb,c,x\nc,d,y\n":                            "? a|b|; b|c|x; c|d|y",
}

var bad = texttest.Cases{
	"src,dst\na,b\n\"c,d\ne,f\n":     "line 3: a quote is never closed",
	"src,dst\n\"a,b\nc,\"d\"\ne,f\n": "line 2: a quote is not closed",
	"s\x00r\x00c\x00":                "line 1: a zero byte",
	"PK\x03\x04":                     "zip",
}

func TestSeparatorsAreFound(t *testing.T) { separators.Reads(t, delimited.Format{}, texttest.Hints) }
func TestPaddingIsDropped(t *testing.T)   { padding.Reads(t, delimited.Format{}, texttest.Hints) }
func TestQuotesAreRead(t *testing.T)      { quotes.Reads(t, delimited.Format{}, texttest.Hints) }
func TestCommentsAreSkipped(t *testing.T) { comments.Reads(t, delimited.Format{}, texttest.Hints) }
func TestHeadersAreFound(t *testing.T)    { headers.Reads(t, delimited.Format{}, texttest.Hints) }
func TestTitlesAreSkipped(t *testing.T)   { titles.Reads(t, delimited.Format{}, texttest.Hints) }
func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, delimited.Format{}) }

func TestTheUserDecidesOnTheHeader(t *testing.T) {
	hints := texttest.Hints
	hints.Header = table.Yes
	texttest.Cases{"0,1\n0,1\n": "[0|1] 0|1", "Title\na,b\nc,d\n": "[a|b] c|d", "# u v\n1 2\n": "[u|v] 1|2"}.Reads(t, delimited.Format{}, hints)
	hints.Header = table.No
	texttest.Cases{"src,dst\n1,2\n": "src|dst; 1|2", "# src dst\n1 2\n": "1|2"}.Reads(t, delimited.Format{}, hints)
}

func TestALastRowThatIsCutShortIsBad(t *testing.T) {
	got, err := texttest.Show(t, delimited.Format{}, texttest.Hints, texttest.Write(t, "src,dst,day\n10,20,mon\n30,4"))
	if want := "[src|dst|day] 10|20|mon; !line 3"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// TestLargeFilesReadAsTheyWereWritten has rows that cross blocks, some with fields longer than several.
func TestLargeFilesReadAsTheyWereWritten(t *testing.T) {
	for seed, separator := range ",;\t" {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		pieces := []string{"a", "17", "\n", "\r\n", "\n\n", `"`, ",", ";", "é", "x y", "\n# a,b\n"}
		field := func(length int) string {
			value := []byte("v")
			for range length {
				value = append(value, pieces[random.IntN(len(pieces))]...)
			}
			return string(value)
		}
		var content bytes.Buffer
		var want []string
		w := csv.NewWriter(&content)
		w.Comma = separator
		_ = w.Write([]string{"src", "dst"})
		for i := range 60_000 {
			row := []string{fmt.Sprint(i), field(random.IntN(8))}
			if i%25_000 == 1000 {
				row[1] = field(300_000)
			}
			_, want = w.Write(row), append(want, strings.Join(row, "|"))
		}
		w.Flush()
		want = append(want, fmt.Sprintf("!line %d", bytes.Count(content.Bytes(), []byte("\n"))+1))
		content.WriteString(strings.Join([]string{"a", "b", "c"}, string(separator)))

		got, err := texttest.Show(t, delimited.Format{}, texttest.Hints, texttest.Write(t, content.String()))
		if got != "[src|dst] "+strings.Join(want, "; ") || err != nil {
			t.Errorf("separator %q: other rows came back, ending in %q, or the error %v", separator, got[max(len(got)-40, 0):], err)
		}
	}
}

func FuzzRead(f *testing.F) {
	texttest.Fuzz(f, delimited.Format{}, separators, padding, quotes, comments, headers, titles, bad)
}

// FuzzQuotedIDs checks that any two ids come back from a file that quotes them.
func FuzzQuotedIDs(f *testing.F) {
	f.Add("# a,\"b\"", " \\\r\n;")
	path := texttest.Write(f, "")
	f.Fuzz(func(t *testing.T, src, dst string) {
		if src+dst == "" || src == "src" || strings.Contains(src+dst, "\x00") {
			t.Skip()
		}
		quote := func(id string) string { return `"` + strings.ReplaceAll(id, `"`, `""`) + `"` }
		if err := os.WriteFile(path, []byte("src,dst\n"+quote(src)+","+quote(dst)+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		want := strings.TrimSpace("[src|dst] " + src + "|" + dst)
		if got, err := texttest.Show(t, delimited.Format{}, texttest.Hints, path); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
