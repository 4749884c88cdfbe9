package adjlist_test

import (
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/adjlist"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
	"github.com/walkbeam/walkbeam/io/table"
)

var good = texttest.Cases{
	"1 2 3\n2 3 \n4\n":                           "[src|dst] 1|2; 1|3; 2|3; +4",
	"#run.py\n# GMT Tue\n# \na b c # note\nb\n":  "[src|dst] a|b; a|c; +b",
	"1: 2, 3\n2\t[3,1]\n4:\n":                    "[src|dst] 1|2; 1|3; 2|3; 2|1; +4",
	"a: b c\nb: c\n":                             "[src|dst] a|b; a|c; b|c",
	"a: b, c\nb: c, d\n":                         "[src|dst] a|b; a|c; b|c; b|d",
	"New York;Lyon;\"a;b\"\nLyon;Rome;\n;;\nX;;": "[src|dst] New York|Lyon; New York|a;b; Lyon|Rome; +X",
	"a 1\nb {}\nb {'weight': 1}\n":               "[src|dst] a|1; !line 2; !line 3",
}

func TestFilesAreRead(t *testing.T) { good.Reads(t, adjlist.Format{}, texttest.Hints) }

func TestAHeaderIsSkippedOnRequest(t *testing.T) {
	texttest.Cases{"# note\nnode,neighbors\n1,2,3\n": "[src|dst] 1|2; 1|3"}.Reads(t, adjlist.Format{}, table.Hints{Header: table.Yes})
}

func TestOnlyWhatCannotBeAnEdgeListIsRecognized(t *testing.T) {
	for content, want := range map[string]bool{
		"1 2 3\n2 3\n4\n":             true,
		"#run.py\n# GMT Tue\n# \na b": true,
		"1 2 3\n2 3\n":                false,
		"1 2 3\n1 3\n4\n5 6\n":        false,
		"New York b\nc d\ne\n":        false,
	} {
		if adjlist.Matches([]byte(content)) != want {
			t.Errorf("%q: want %t", content, want)
		}
	}
}

func FuzzRead(f *testing.F) { texttest.Fuzz(f, adjlist.Format{}, good) }
