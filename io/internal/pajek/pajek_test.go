package pajek_test

import (
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/pajek"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
)

var good = texttest.Cases{
	"% note\n*Network n\n*Vertices 3\n1 \"a b\" 0.1 0.2\n2 c\n3 \"d\"\n*Edges\n1 2\n": "undirected [src|dst] a b|c; +d",

	"*vertices 3\n*arcs\n1 2 0.5 c Red\n2 1 c Blue\n":             "directed [src|dst|weight] 1|2|0.5; 2|1|1; +3",
	"*Vertices 3\n1 a\n*Arcs :1 \"x\"\n1 2\n*Arcs\n*Edges\n2 3\n": "directed [src|dst] 1|2; 2|3 both",
	"*Vertices 3\n*Arcs\n*Edgeslist\n1 2 3\n":                     "undirected [src|dst] 1|2; 1|3",
	"*Vertices 2\n0 a\n1 b\n*Arcslist\n0 1\n":                     "directed [src|dst] a|b",
	"*Vertices 2\n*Matrix\n0 2.5\n0.0 1\n":                        "directed [src|dst|weight] 1|2|2.5; 2|2|1",
	"*Vertices 3 1\n*Matrix\n0 1\n":                               "undirected [src|dst|weight] 1|3|1; +2",
	"*Vertices 2\n*Edges\n1 2\n*Partition p\n*Vertices 2\n1\n7\n": "undirected [src|dst] 1|2",
	"*Vertices 2\n*Edges\n1 2\n1 3\n0 1\n2\n":                     "undirected [src|dst] 1|2; !line 4; !line 5; !line 6",
}

var bad = texttest.Cases{
	"1 2\n":                                "line 1",
	"*Edges\n1 2\n":                        "before *Vertices",
	"*Vertices many\n":                     "their number",
	"*Vertices 2\n3 \"c\"\n":               `line 2: "3" is not the number`,
	"*Vertices 2\n*Matrix\n0 1\n1":         "has 3 values, and needs 4",
	"*Vertices 1\n*Matrix\n0 1\n":          "has 2 values, and needs 1",
	"*Vertices 1\n*Network\n*Vertices 1\n": "a second network",
	"*Vertices 1\n*Events\n":               `"*Events" is not supported`,
	"*Vertices 2000000000\n*Edges\n1 2\n":  "limit",
}

func TestFilesAreRead(t *testing.T) { good.Reads(t, pajek.Format, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, pajek.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, pajek.Format) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, pajek.Format, good, bad) }
