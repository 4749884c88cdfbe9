package graphml_test

import (
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/io/internal/graphml"
	"github.com/walkbeam/walkbeam/io/internal/text/texttest"
)

const nodes = "<node id='a'/><node id='b'/>\n"

func graph(keys, direction, body string) string {
	return "<?xml version='1.0' encoding='utf-8'?>\n<!-- note -->\n<graphml xmlns='http://graphml.graphdrawing.org/xmlns'>" + keys +
		"\n<graph edgedefault='" + direction + "'>\n" + body + "</graph></graphml>\n"
}

var good = texttest.Cases{
	graph("", "directed", nodes+"<node id='é &amp; c'/><edge source='a' target='b'/>"): "directed [src|dst] a|b; +é & c",
	graph("", "undirected", "<edge source='a' target='z'/>"+nodes):                     "undirected [src|dst] a|z; +b",
	graph("", "undirected", nodes+"<edge source='a'/>"):                                "undirected [src|dst] a|; +a; +b",

	// Edges may have a direction of their own.
	graph("", "undirected", "<edge source='1' target='2'/><edge source='2' target='3' directed='true'/>"): "directed [src|dst] 1|2 both; 2|3",

	// A key has a default, or else a missing weight is one.
	graph("<key id='k' for='edge' attr.name='weight'><default>3</default></key>", "directed",
		"<edge source='a' target='b'/><edge source='b' target='a'><data key='k'>\n2.5 </data></edge>"): "directed [src|dst|weight] a|b|3; b|a|2.5",
	graph("<key id='k' for='edge' attr.name='Weight'/><key id='n' for='node' attr.name='size'/>", "directed",
		"<edge source='a' target='b'><data key='x'><![CDATA[<]]></data></edge><edge source='b' target='a'><data key='k'>2</data></edge>",
	): "directed [src|dst|x|Weight] a|b|<|1; b|a|null|2",

	// yEd nests groups, and draws inside <data>.
	graph("<key id='d' for='edge' yfiles.type='edgegraphics'/>", "directed", "<node id='g'><graph>"+nodes+
		"<edge source='a' target='b'><data key='d'><y:Line><node id='no'/>text</y:Line></data></edge></graph></node>",
	): "directed [src|dst] a|b; +g",
}

var bad = texttest.Cases{
	"<graphml><graph>\n<edge source='a' target='b'/>":  "line 2: not well-formed XML: unexpected EOF",
	"<graphml><graph></graphml>":                       "not well-formed",
	"<gexf></gexf>":                                    "<gexf>",
	"<graphml><graph/>\n<graph/></graphml>":            "line 2: a second graph",
	graph("", "directed", "<hyperedge/>"):              "<hyperedge> is not supported",
	graph("", "directed", "<node/>"):                   "a node has no id",
	graph("", "sideways", nodes):                       `"sideways" is not a direction`,
	graph("", "directed", strings.Repeat("<a>", 1000)): "limit of 100 levels",

	"<!DOCTYPE g [<!ENTITY e SYSTEM 'other.txt'>]><graphml><graph><node id='&e;'/></graph></graphml>": "entity &e;",
}

func TestTheDeclaredEncodingIsHeeded(t *testing.T) {
	content := "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph><edge source='caf\xe9' target='b'/></graph></graphml>"
	if got, err := texttest.Show(t, graphml.Format, texttest.Hints, texttest.Write(t, content)); got != "[src|dst] café|b" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFilesAreRead(t *testing.T) { good.Reads(t, graphml.Format, texttest.Hints) }

func TestFilesAreRecognized(t *testing.T) { good.Matched(t, graphml.Matches) }

func TestBadFilesAreRefused(t *testing.T) { bad.Refuses(t, graphml.Format) }

func FuzzRead(f *testing.F) { texttest.Fuzz(f, graphml.Format, good, bad) }
