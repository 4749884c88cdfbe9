package pipelines

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	beamlog "github.com/apache/beam/sdks/v2/go/pkg/beam/log"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // The only runner that opens no port.
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"

	"github.com/walkbeam/walkbeam/transforms/stage"
)

// Runner is a Beam runner. The zero value is [Direct].
type Runner string

// The runners.
const (
	// Direct runs in this process, and opens no port.
	Direct Runner = "direct"
	// Prism is Beam's portable local runner. Its job server listens on loopback with no
	// authentication, so any user of the machine can run commands through it while the process lives.
	Prism Runner = "prism"
)

// Runners lists the runners' names.
func Runners() []string { return []string{string(Direct), string(Prism)} }

func (r Runner) validate() error {
	if r != "" && !slices.Contains(Runners(), string(r)) {
		return fmt.Errorf("runner must be one of %s, not %q", strings.Join(Runners(), ", "), r)
	}
	return nil
}

// Init stands in for [beam.Init] in a program that has no use for Beam's own log. Call it once,
// before any job.
func Init() {
	beam.Init()
	beamlog.SetLogger(silent{})
	slog.SetDefault(slog.New(slog.DiscardHandler))
}

type silent struct{}

func (silent) Log(context.Context, beamlog.Severity, int, string) {}

// Run runs a pipeline of walkbeam's transforms, and gives an error of theirs its [fault.Kind] back.
func (r Runner) Run(ctx context.Context, p *beam.Pipeline, _ string) error {
	job, stop := stage.NewJob(ctx)
	defer stop()
	var err error
	if r == Prism {
		err = runOnPrism(job, p)
	} else {
		_, err = direct.Execute(job, p)
	}
	if cause := context.Cause(ctx); cause != nil { // A cancelled job can look like success.
		return cause
	}
	return stage.Cause(err)
}

// beamOptions guards Beam's job options, which are global.
var beamOptions sync.Mutex

// runOnPrism starts the in-process worker itself: Beam's loopback mode would leave a file in the
// system's temporary folder, and panics where there is none.
func runOnPrism(ctx context.Context, p *beam.Pipeline) error {
	beamOptions.Lock()
	defer beamOptions.Unlock()
	worker, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return err
	}
	defer func() { _ = worker.Stop(ctx) }()
	for option, value := range map[*string]string{
		jobopts.EnvironmentType:   "external",
		jobopts.EnvironmentConfig: worker.EnvironmentConfig(ctx),
		jobopts.WorkerBinary:      os.DevNull, // Unused, but Beam opens it as a local file.
		jobopts.Experiments:       "prism_disable_sdf_split",
	} {
		defer func(old string) { *option = old }(*option)
		*option = value
	}
	_, err = prism.Execute(ctx, p)
	return err
}
