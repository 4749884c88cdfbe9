package gml_test

import (
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/gml"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
)

const edge = " edge [ source 0 target 1 ] "

var good = texttest.Cases{
	"Creator \"a\nb\"\n# note\ngraph\n[\n node\n [\n id 0\n ]\n node [id 1] node [id 2]" + edge + "]\n": "undirected [src|dst] 0|1; +2",

	// Labels are the ids if each node has its own, wherever the nodes stand.
	`graph [ node [id 0 label "A&M [x]"]` + edge + `node [id 1 label "caf&#233; &quot;1&quot;"] directed 1 ]`: `directed [src|dst] A&M [x]|café "1"`,
	`graph [ node [id 0 name "a"] node [id 1 name "b"] node [id 2 name "c"]` + edge + "]":                     "undirected [src|dst] a|b; +c",
	`graph [ node [id 0 label "a"] node [id 1 label "a"]` + edge + "]":                                        "undirected [src|dst] 0|1",
	"graph [ node [id 0 label \"a\"]\n" + edge + "]":                                                          "undirected [src|dst] !line 2",

	"graph [" + edge + "EDGE [ id 9 Source 1 Target 2 weight 1.5E-3 graphics [ width 2 Line [ x 1 ] ] ] ]": "undirected [src|dst|weight] 0|1|1; 1|2|1.5E-3",
	"graph [ directed 1" + edge + "edge [ source 1 target 2 directed 0 value 4 ] ]":                        "directed [src|dst|value] 0|1|null; 1|2|4 both",
}

var bad = texttest.Cases{
	"graph [" + edge:                         "cut short",
	"graph [ edge [ source":                  "cut short",
	"graph [\nnode [ label \"a ] ]":          "line 2: a quote is never closed",
	"graph [ edge [ source ] ]":              `"source" has no value`,
	"graph [\r\n\r\n 1 2 ]":                  `line 3: found "1" where GML has a key`,
	"graph [ ] ]":                            `found "]"`,
	"graph [ ] graph [ ]":                    "a second graph",
	"graph [ directed 2 ]":                   "0 or 1",
	"graph [" + strings.Repeat(" a [", 1000): "limit of 100 levels",

	`graph [ node [id 0 label "a"] node [id 0 label "b"] ]`: `two nodes have the id "0"`,
}

func TestFilesAreRead(t *testing.T) { good.Reads(t, gml.Format, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, gml.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, gml.Format) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, gml.Format, good, bad) }
