package networkx_test

import (
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/networkx"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
)

var good = texttest.Cases{
	"# note {}\n1 2 {}\n#2 3 {}\n#tag 3 {}\n4 5\n":         "[src|dst] 1|2; #tag|3; 4|5",
	"a b {'weight': 2}\nb c {}\n":                          "[src|dst|weight] a|b|2; b|c|1",
	"a b {}\nb c {'weight': np.float64(0.5)}\n":            "[src|dst|weight] a|b|1; b|c|0.5",
	`a b {'n': "it's, {", 'xy': (1, [2]), 'weight': 1e-3}`: "[src|dst|n|xy|weight] a|b|it's, {|(1, [2])|1e-3",
	"New York\tLyon, FR\t{'km': 6}\nx,y,{}\np, q, {}\n":    "[src|dst|km] New York|Lyon, FR|6; x|y|null; p|q|null",

	"a b {}\nNew York b {}\na {}\na b {'weight': 1\na b {'weight'}\na b {'x': '}\n": "[src|dst] a|b; !line 2; !line 3; !line 4; !line 5; !line 6",

	"a b {}\na b {'x': " + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}\n": "[src|dst] a|b; !line 2",
}

var bad = texttest.Cases{"a b {}\nb \x00 {}\n": "line 2: a zero byte"}

func TestFilesAreRead(t *testing.T) { good.Reads(t, networkx.Format, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, networkx.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, networkx.Format) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, networkx.Format, good, bad) }
