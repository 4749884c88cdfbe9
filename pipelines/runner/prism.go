package runner

import (
	"context"
	"os"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
)

// runOnPrism starts the in-process worker itself: Beam's loopback mode would leave a file in the
// system's temporary folder, and panics where there is none.
func runOnPrism(ctx context.Context, p *beam.Pipeline) error {
	worker, err := extworker.StartLoopback(ctx, 0)
	if err != nil {
		return err
	}
	defer func() { _ = worker.Stop(ctx) }()
	return withOptions(map[string]string{
		"environment_type":   "external",
		"environment_config": worker.EnvironmentConfig(ctx),
		"worker_binary":      os.DevNull, // Unused, but Beam opens it as a local file.
		"experiments":        "prism_disable_sdf_split",
	}, func(map[string]string) error {
		_, err := prism.Execute(ctx, p)
		return err
	})
}
