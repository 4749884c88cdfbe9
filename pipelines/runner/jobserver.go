package runner

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/runnerlib"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/util/grpcx"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/walkbeam/walkbeam/io/fault"
)

// answerTime is how long a job server may take to accept a connection, or a cancellation.
const answerTime = 5 * time.Second

// runOnJobServer takes the steps of Beam's universal runner, which never says which job it started and so
// cannot cancel it. By default workers are processes of this binary, at the same path on every machine.
func (r Runner) runOnJobServer(ctx context.Context, p *beam.Pipeline) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	options := map[string]string{"environment_type": "process", "worker_binary": self}
	if kind := r.Options["environment_type"]; kind == "" || strings.EqualFold(kind, "process") {
		command, _ := json.Marshal(map[string]string{"command": self})
		options["environment_config"], options["worker_binary"] = string(command), os.DevNull // There is nothing to stage.
	}
	options["environment_cache_millis"] = "10000" // Otherwise each stage starts a process of its own.
	maps.Copy(options, r.Options)

	connection, err := grpcx.Dial(ctx, r.Endpoint, answerTime)
	if err != nil {
		return fault.Temporary.Errorf("no job server of Beam answers at %s", r.Endpoint)
	}
	defer connection.Close()
	server, job := jobpb.NewJobServiceClient(connection), ""
	err = withOptions(options, func(others map[string]string) (err error) {
		job, err = submit(ctx, withEngineOptions{server, others}, p)
		return err
	})
	if err != nil {
		return err
	}
	if err = runnerlib.WaitForCompletion(ctx, server, job); ctx.Err() != nil { // A job outlives its launcher.
		cancelling, stop := context.WithTimeout(context.WithoutCancel(ctx), answerTime)
		defer stop()
		_, err = server.Cancel(cancelling, &jobpb.CancelJobRequest{JobId: job})
	}
	return err
}

func submit(ctx context.Context, server jobpb.JobServiceClient, p *beam.Pipeline) (job string, err error) {
	edges, _, err := p.Build()
	if err != nil {
		return "", err
	}
	environment, err := graphx.CreateEnvironment(ctx, jobopts.GetEnvironmentUrn(ctx), jobopts.GetEnvironmentConfig)
	if err != nil {
		return "", fault.Usage.Wrap(err)
	}
	pipeline, err := graphx.Marshal(edges, &graphx.Options{Environment: environment, PipelineResourceHints: jobopts.GetPipelineResourceHints()})
	if err != nil {
		return "", err
	}
	if err := runnerlib.UpdateGoEnvironmentWorker(*jobopts.WorkerBinary, pipeline); err != nil {
		return "", fault.Usage.Wrap(err)
	}
	prepared, stagingEndpoint, token, err := runnerlib.Prepare(ctx, server, pipeline, &runnerlib.JobOptions{
		Name: "walkbeam-" + jobopts.GetJobName(), Experiments: jobopts.GetExperiments(), Parallelism: *jobopts.Parallelism,
	})
	if err != nil {
		return "", err
	}
	if token, err = runnerlib.Stage(ctx, prepared, stagingEndpoint, *jobopts.WorkerBinary, token); err != nil {
		return "", err
	}
	return runnerlib.Submit(context.WithoutCancel(ctx), server, prepared, token) // Or a job might start that has no name here.
}

// withEngineOptions adds options of the engine's own, for which the Go SDK has no flags.
type withEngineOptions struct {
	jobpb.JobServiceClient
	options map[string]string
}

func (c withEngineOptions) Prepare(ctx context.Context, request *jobpb.PrepareJobRequest, how ...grpc.CallOption) (*jobpb.PrepareJobResponse, error) {
	for name, value := range c.options {
		option := new(structpb.Value)
		if !strings.HasPrefix(value, "[") || option.UnmarshalJSON([]byte(value)) != nil { // Only a list is no text.
			option = structpb.NewStringValue(value)
		}
		request.PipelineOptions.Fields["beam:option:"+name+":v1"] = option
	}
	return c.JobServiceClient.Prepare(ctx, request, how...)
}
