package matrixmarket_test

import (
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/matrixmarket"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
)

const banner = "%%MatrixMarket matrix coordinate "

var good = texttest.Cases{
	strings.ReplaceAll(banner, " ", "\u00a0") + "pattern general\n1 1 1\n1 1\n": "directed [src|dst] 1|1; +1; +1",

	banner + "real general\n% note\n\n2 2 2\n1 2 .5\n 02\t1  3\n": "directed [src|dst|weight] 1|2|.5; 2|1|3; +1; +2; +1; +2",
	banner + "Pattern Symmetric\n2 2 1\n2 1\n":                    "undirected [src|dst] 2|1 both; +1; +2; +1; +2",
	banner + "integer general\n1 2 1\n1 1 7\n":                    "undirected [src|dst|weight] 1|1|7; +1; +1; +2",
	banner + "pattern general\n1 1 3\n1 2\n0 1\n1 1 1\n":          "directed [src|dst] !line 3; !line 4; !line 5; +1; +1",
	banner[1:] + "pattern general\n%1 1 1\n1 1\n":                 "directed [src|dst] 1|1; +1; +1",
	banner + "integer general\n% 2 2 1\n1 2 9\n":                  "directed [src|dst|weight] 1|2|9; +1; +2; +1; +2",
	banner + "integer general\n% 1 1 1\n1 1 1\n% note\n1 1 9\n":   "directed [src|dst|weight] 1|1|9; +1; +1",
}

var bad = texttest.Cases{
	"1 2\n":                                            "no %%MatrixMarket banner",
	banner + "pattern general\n2 2 2\n1 2\n":           "it has 1 entries, but its header says 2",
	banner + "pattern general\n1 2\n":                  "line 2: the numbers of rows",
	banner + "complex general\n":                       `"complex" is not supported`,
	banner + "real skew-symmetric\n":                   `"skew-symmetric" is not supported`,
	banner + "real\n":                                  "general or symmetric",
	"%%MatrixMarket matrix array real general\n":       `"array" is not supported`,
	banner + "real symmetric\n1 2 0\n":                 "square",
	banner + "real general\n2000000000 1 1\n1 1 1\n":   "limit",
	banner + "real general\n3000000000 1 3000000000\n": "limit",
}

func TestFilesAreRead(t *testing.T) { good.Reads(t, matrixmarket.Format{}, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, matrixmarket.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, matrixmarket.Format{}) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, matrixmarket.Format{}, good, bad) }
