package use

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/walkbeam/walkbeam/internal/io/report"
	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/stagefile"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/model/classify"
	"github.com/walkbeam/walkbeam/model/cluster"
)

// MaxPoints is the most rows that a report's map can show.
const MaxPoints = 100_000

// ReportParams configures [Table.Report]. Start from [DefaultReportParams].
type ReportParams struct {
	Labels    string // A table with the columns id and label, to colour and to score by.
	Edges     Edges  // The graph, for its charts and modularity. By default the run's input, if that is unchanged.
	K         int    // How many clusters to colour by.
	Points    int    // The map shows a sample of this many rows.
	Seed      uint64
	Overwrite bool
}

// DefaultReportParams returns the settings that the command has by default.
func DefaultReportParams() ReportParams { return ReportParams{K: 10, Points: 10_000, Seed: 1} }

// Reported describes what [Table.Report] wrote.
type Reported struct {
	File   string             `json:"file"`
	Bytes  int64              `json:"bytes"`
	Points int                `json:"points"`
	Scores map[string]float64 `json:"scores"`
}

// Report writes one HTML page with a map of the vectors, charts of the training and of the graph, scores
// and settings.
func (e *Table) Report(ctx context.Context, file string, r ReportParams) (*Reported, error) {
	rows, err := e.nonZero("")
	err = cmp.Or(between("k", r.K, 1, MaxClusters), between("points", r.Points, 1, MaxPoints), e.mayWrite(ctx, file, r.Overwrite), err)
	if err != nil {
		return nil, err
	}
	d := &draft{Table: e, ReportParams: r, rows: rows, scores: map[string]float64{}}
	d.describeRun()
	if d.clusters, err = cluster.KMeans(ctx, e.Matrix, rows, r.K, r.Seed); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{d.addLabels, d.addLoss, d.addGraph, d.addMap} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	size, err := storage.Write(ctx, file, d.page.Write)
	return &Reported{file, size, len(d.page.Map.IDs), d.scores}, err
}

// draft is a report in the making.
type draft struct {
	*Table
	ReportParams
	rows     []int32 // Those that are not zero.
	clusters cluster.Assignment
	labels   *labelling
	scores   map[string]float64
	page     report.Page
}

func (d *draft) addFigure(name, value string) {
	d.page.Figures = append(d.page.Figures, report.Entry{Name: name, Value: value})
}

func (d *draft) describeRun() {
	title, _ := storage.Abs(cmp.Or(d.home, d.Name))
	d.page.Title, d.page.Footer = storage.Base(title), "Written by walkbeam "+output.Version+"."
	d.page.Subtitle = fmt.Sprintf("Vectors of %d values", d.Matrix.Dim)
	d.addFigure("Rows", humanize.Comma(int64(d.Matrix.Rows())))
	m := d.Manifest
	if m == nil {
		return
	}
	var run struct{ Method string }
	d.settings(&run)
	if d.page.Subtitle += ", by " + cmp.Or(run.Method, m.Command); len(m.Inputs) > 0 {
		d.page.Subtitle += " from " + storage.Base(m.Inputs[0].Path)
	}
	if len(m.Inputs) > 1 {
		d.page.Subtitle += fmt.Sprintf(" and %d more", len(m.Inputs)-1)
	}
	if m.Edges > 0 {
		d.addFigure("Edges", humanize.Comma(m.Edges))
	}
	d.page.Footer += fmt.Sprintf(" The run took %.1f s, and its vectors are of space %s.", m.Seconds, m.Space)
	for _, name := range slices.Sorted(maps.Keys(m.Settings)) {
		value := string(m.Settings[name])
		if name == "epochs" && m.Epochs > 0 { // The setting may have left the choice to the run.
			value = fmt.Sprint(m.Epochs)
		}
		if _ = json.Unmarshal(m.Settings[name], &value); value != "" && value != "null" { // A string loses its quotes.
			d.page.Settings = append(d.page.Settings, report.Entry{Name: strings.ReplaceAll(name, "_", " "), Value: value})
		}
	}
}

func (d *draft) addLabels(ctx context.Context) (err error) {
	if d.Labels == "" {
		return nil
	}
	if d.labels, err = d.readLabels(ctx, d.Labels); err != nil {
		return err
	}
	sample := *d.labels
	sample.Labelled = sample.Sample(classify.MostTraining, d.Seed)
	if sample.Count < 2 || len(sample.Rows) < 2 { // There is nothing to score, but the labels still colour the map.
		return nil
	}
	run := DefaultNodeTest().run
	if d.ofGraphs() && sample.several == "" && sample.Count <= MaxClasses {
		run = DefaultGraphTest().run
	}
	evaluation, err := run(ctx, &sample, d.Matrix)
	if err != nil {
		return err
	}
	for _, s := range evaluation.Scores {
		name := strings.ReplaceAll(s.Name, "_f1", " F1")
		if d.scores[s.Name] = s.Value; len(d.scores) == 1 {
			d.addFigure(name, fmt.Sprintf("%.3f", s.Value))
		}
		if len(sample.Rows) < len(d.labels.Rows) {
			name += fmt.Sprintf(", on a sample of %s", humanize.Comma(int64(len(sample.Rows))))
		}
		d.page.Scores = append(d.page.Scores, report.Score{
			Name: name, Value: fmt.Sprintf("%.3f", s.Value),
			Spread: fmt.Sprintf("± %.3f", s.Spread), Baseline: fmt.Sprintf("%.3f", s.Baseline),
		})
	}
	return nil
}

func (d *draft) addChart(chart report.Chart, err error) error {
	d.page.Charts = append(d.page.Charts, chart)
	return err
}

func (d *draft) addLoss(context.Context) error {
	if d.Manifest == nil || len(d.Manifest.LossCurve) == 0 {
		return nil
	}
	return d.addChart(report.LossChart(d.Manifest.LossCurve))
}

func (d *draft) addGraph(ctx context.Context) (err error) {
	progress.Begin(ctx, "Reading the graph", 0, "")
	var g stagefile.Graph
	var rowOf []int32
	if len(d.Edges.Paths) > 0 {
		g, rowOf, err = d.graph(ctx, d.Edges)
	} else {
		g, rowOf = d.ownGraph(ctx)
	}
	if rowOf == nil || len(g.Neighbors) == 0 {
		return err
	}
	modularity := d.modularity(g.Graph, rowOf, d.rows, d.clusters)
	d.scores["modularity"] = modularity
	d.page.Scores = append(d.page.Scores, report.Score{
		Name: fmt.Sprintf("modularity of %d clusters", len(d.clusters.Sizes)), Value: fmt.Sprintf("%.3f", modularity), Baseline: "0.000",
	})
	if err := d.addChart(report.PowerLawChart("Degrees", "edges", degrees(g.Graph))); err != nil {
		return err
	}
	visits, err := d.visits(ctx, g.Graph)
	if visits == nil {
		return err
	}
	return d.addChart(report.PowerLawChart("Frequency in walks", "visits", visits))
}
