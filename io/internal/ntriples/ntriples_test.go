package ntriples_test

import (
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/ntriples"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
)

const columns = "[head|relation|tail] "

var good = texttest.Cases{
	"# note\n<x:a> <x:p#q> <x:b> .\n\n_:n.1\t<x:p>\t_:m. # note\n": columns + "x:a|x:p#q|x:b; _:n.1|x:p|_:m",
	`<x:caf\u00E9><x:p><x:\U0001F600>.`:                            columns + "x:café|x:p|x:😀",
	`<x:a> <x:p> "say \"a b\" . \\u0041 \u0041"@en-GB .`:           columns + `x:a|x:p|"say \"a b\" . \\u0041 A"@en-GB`,
	`<x:a> <x:p> "7"^^<x:int> <x:graph> .`:                         columns + `x:a|x:p|"7"^^<x:int>`,

	"<x:a> <x:p> <x:b> .\n<x:a> <x:p> <x:b>\n\"a\" <x:p> <x:b> .\n<x:a> <x:p> \"b .\n<x:a <x:p> <x:b> .\n<a> <p> <b> . <c>\n": columns +
		"x:a|x:p|x:b; !line 2; !line 3; !line 4; !line 5; !line 6",
}

var bad = texttest.Cases{"@prefix x: <x:> .\nx:a x:p x:b .\n": "Turtle"}

func TestFilesAreRead(t *testing.T) { good.Reads(t, ntriples.Format{}, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, ntriples.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, ntriples.Format{}) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, ntriples.Format{}, good, bad) }
