package pipelines

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/internal/progress"
	"github.com/walkbeam/walkbeam/internal/transforms/stage"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/pipelines/runner"
)

// briefed lets one job at a time be launched with a briefing, which is a global option too.
var briefed sync.Mutex

// runBriefed is [runner.Runner.Run] with a briefing for the workers of a cluster. It passes their progress on to ctx,
// and returns their last reports.
func runBriefed(ctx context.Context, r runner.Runner, p *beam.Pipeline, b stage.Briefing) ([]stage.Report, error) {
	if !r.IsCluster() {
		return nil, r.Run(ctx, p)
	}
	briefed.Lock()
	defer briefed.Unlock()
	if err := b.Send(); err != nil {
		return nil, err
	}
	defer beam.PipelineOptions.Set(stage.BriefingOption, "")
	ended, f := make(chan error, 1), follower{folder: b.Reports, seen: map[string]stage.Report{}}
	go func() { ended <- r.Run(ctx, p) }()
	for {
		select {
		case <-time.After(stage.ReportInterval):
			f.follow(ctx)
		case err := <-ended:
			f.follow(ctx)
			return slices.Collect(maps.Values(f.seen)), cmp.Or(err, storage.Remove(context.WithoutCancel(ctx), b.Probes[0]))
		}
	}
}

// follower passes on what is new in the workers' reports.
type follower struct {
	folder string
	seen   map[string]stage.Report
}

// follow passes over a report that cannot be read: it only shows progress, and is read again.
func (f *follower) follow(ctx context.Context) {
	files, _ := storage.List(ctx, f.folder)
	var begun []stage.Begun
	var done int64
	for worker, path := range currentReports(files) {
		var now stage.Report
		if before := f.seen[worker]; storage.ReadJSON(ctx, path, &now) == nil {
			for _, notice := range now.Notices[min(len(before.Notices), len(now.Notices)):] {
				progress.Notice(ctx, "%s", notice)
			}
			begun = append(begun, now.Stages[min(len(before.Stages), len(now.Stages)):]...)
			done, f.seen[worker] = done+now.Done-before.Done, now
		}
	}
	slices.SortFunc(begun, func(a, b stage.Begun) int { return a.At.Compare(b.At) })
	for _, b := range begun {
		progress.Continue(ctx, b.Name, b.Total, b.Unit)
	}
	if len(begun) == 0 { // Otherwise there is no telling which stage's the units are.
		progress.Add(ctx, int(done))
	}
}

// currentReports returns the path of each worker's last report.
func currentReports(files []storage.Entry) map[string]string {
	paths := map[string]string{}
	for _, file := range files {
		if worker, _, _ := strings.Cut(storage.Base(file.Path), stage.ReportMark); !storage.Hidden(worker) {
			paths[worker] = max(paths[worker], file.Path)
		}
	}
	return paths
}
