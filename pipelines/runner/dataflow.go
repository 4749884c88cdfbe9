package runner

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow"

	"github.com/walkbeam/walkbeam/io/fault"
)

// runOnDataflow stages this binary for Beam's own container, which starts it as a worker.
func (r Runner) runOnDataflow(ctx context.Context, p *beam.Pipeline) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	options := map[string]string{"worker_binary": self}
	maps.Copy(options, r.Options)
	for _, name := range []string{"project", "region", "staging_location"} {
		if options[name] == "" {
			return fault.Usage.Errorf("--runner dataflow needs --beam %s=...", name)
		}
	}
	return withOptions(options, func(others map[string]string) error {
		if len(others) > 0 {
			return fault.Usage.Errorf("Beam has no option %q for Dataflow", slices.Sorted(maps.Keys(others))[0])
		}
		_, err := dataflow.Execute(ctx, p)
		return err
	})
}
