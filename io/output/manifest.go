package output

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/ids"
)

// Version is walkbeam's version.
const Version = "0.1.0"

// FormatVersion is the version of the output folder's layout and files.
const FormatVersion = 1

// Manifest is run.json: what a run read, how it was set and what it wrote.
type Manifest struct {
	Format  int    `json:"format"`
	Version string `json:"version"` // Of walkbeam.
	Command string `json:"command"`

	Inputs []edgetable.Input `json:"inputs"`
	Facts
	Graphs *Graphs `json:"graphs,omitempty"` // Where the rows are of whole graphs.
	Digest string  `json:"digest"`           // Of the graph or corpus that was read.

	Settings Settings `json:"settings"`
	Plan     Plan     `json:"plan"`
	Space    string   `json:"space"` // Vectors can be compared only within one space.

	From *Lineage `json:"from,omitempty"`

	Workers map[string]map[string]int64 `json:"workers,omitempty"` // The counters of each worker of a cluster.

	Files   []storage.Entry `json:"files"` // By their paths within the folder.
	Seconds float64         `json:"seconds"`
	Stages  []Timing        `json:"stages,omitempty"`

	Derived map[string]Derived `json:"derived,omitempty"` // By the names of their tables.

	Epochs      int       `json:"epochs,omitempty"`
	Samples     int64     `json:"samples,omitempty"` // The edges that LINE drew for each order.
	Loss        *float64  `json:"loss"`              // The end of LossCurve; nil if nothing was trained.
	LossCurve   []float64 `json:"loss_curve,omitempty"`
	Refined     bool      `json:"refined"`
	ZeroVectors int64     `json:"zero_vectors"` // Nodes with no edge to learn from.

	Norm     int       `json:"norm,omitempty"`      // Of TransE's distance.
	ValidMRR []float64 `json:"valid_mrr,omitempty"` // At each of TransE's checks.
}

// Lineage describes the output that a run carried on from, and how the input differed from that run's.
type Lineage struct {
	Path string `json:"path"`
	Run  string `json:"run"` // A digest of all that its vectors follow from.

	NodesKept float64 `json:"nodes_kept,omitempty"` // The share of its nodes that are still there.
	NodesNew  int64   `json:"nodes_new,omitempty"`
	Changed   float64 `json:"changed,omitempty"` // The mean share of a node's edges that changed, as estimated.
}

// Source returns the run that was carried on from, or nothing for nil.
func (l *Lineage) Source() string {
	if l == nil {
		return ""
	}
	return l.Run
}

// Facts describes an input.
type Facts struct {
	Nodes     int64    `json:"nodes"`
	Edges     int64    `json:"edges"`               // Zero for a corpus.
	Relations int64    `json:"relations,omitempty"` // Of triples.
	Directed  bool     `json:"directed"`
	Weighted  bool     `json:"weighted"`
	IDType    ids.Type `json:"id_type"`
	Rows      Rows     `json:"rows"`
}

// Rows says what became of the input's rows. Read is the sum of the others.
type Rows struct {
	Read       int64 `json:"read"`
	Used       int64 `json:"used"`
	Repeats    int64 `json:"repeats"`
	ZeroWeight int64 `json:"zero_weight"`
	Bad        int64 `json:"bad"`
}

// Plan is what, beside the input and the settings, decides the bits of the vectors.
type Plan struct {
	Partitions     int    `json:"partitions"`
	InstructionSet string `json:"instruction_set"`
}

// Settings is a run's settings by name, each as JSON.
type Settings map[string]json.RawMessage

// NewSettings merges the fields of structs or maps.
func NewSettings(groups ...any) (Settings, error) {
	settings := Settings{}
	for _, group := range groups {
		encoded, err := json.Marshal(group)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(encoded, &settings); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

// Changes describes the settings of s that have another value in old.
func (s Settings) Changes(old Settings) (changes []string) {
	show := func(value json.RawMessage) string {
		if value == nil {
			return "unset"
		}
		compact, _ := json.Marshal(value)
		return string(compact)
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if was, is := show(old[name]), show(s[name]); was != is {
			changes = append(changes, fmt.Sprintf("%s was %s and is now %s", name, was, is))
		}
	}
	return changes
}

// Timing has the name of a Stage of a run, and the Seconds that it took.
type Timing = progress.Timing
