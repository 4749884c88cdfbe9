package runner_test

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/model/ids"
	"github.com/walkbeam/walkbeam/pipelines/runner"
	"github.com/walkbeam/walkbeam/transforms/vectors"
)

func ExampleRunner_Run() {
	runner.Init()
	p, s := beam.NewPipelineWithRoot()
	vectors.Rows(s, vectors.Open(s, "no/such/table"), ids.Int64)
	err := runner.Runner{Engine: runner.Direct}.Run(context.Background(), p)
	fmt.Println(fault.KindOf(err))
	// Output: no-input
}
