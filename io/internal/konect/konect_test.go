package konect_test

import (
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/konect"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
)

var good = texttest.Cases{
	"% sym unweighted\n% 2 3 3\n1 2 \n2\t3\n":   "undirected 1|2; 2|3",
	"% asym positive\n1 2  0.5 99\n2 1 1 100\n": "directed 1|2|0.5|99; 2|1|1|100",
	"%bip unweighted\n1 1\n":                    "undirected 1|1",
}

var bad = texttest.Cases{"% sym unweighted\n1 2\n\x00": "line 3: a zero byte"}

func TestFilesAreRead(t *testing.T) { good.Reads(t, konect.Format{}, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, konect.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, konect.Format{}) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, konect.Format{}, good, bad) }
