package main

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/pipelines"
	"github.com/walkbeam/walkbeam/pipelines/runner"
)

// runningFlags adds the flags that say where a job runs, and in how much memory.
func runningFlags(c *cobra.Command, job *pipelines.Job) {
	flags := c.Flags()
	flags.Func("memory", "the most that each process keeps resident, a `size` such as 4GiB (default: the container's limit)", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if job.Memory = int64(min(size, math.MaxInt64)); err != nil || size == 0 {
			return errors.New("it is no size, such as 4GiB")
		}
		return nil
	})
	flags.IntVar(&job.Partitions, "partitions", 0, "build the graph on disk, and cut a model into `n` partitions (default: the fewest that fit in memory)")
	choiceFlag(c, &job.Runner.Engine, "runner", "the Beam runner: "+strings.Join(runner.Engines(), ", "), runner.Engines()...)
	flags.StringVar(&job.Runner.Endpoint, "endpoint", "", "the `host:port` of Beam's job server for flink or spark")
	job.Runner.Options = map[string]string{}
	flags.Var(options(job.Runner.Options), "beam", "an option of Beam or of its runner on a cluster, as in parallelism=8; may be repeated")
}

// settleRunner deals with the flags that the chosen runner has no use for.
func settleRunner(c *cobra.Command, r *runner.Runner) error {
	r.Threads, _ = c.Flags().GetInt("threads")
	var unused []string
	if r.Engine != runner.Flink && r.Engine != runner.Spark {
		unused = append(unused, "endpoint")
	}
	if !r.IsCluster() {
		unused = append(unused, "beam")
	}
	return refuseFlags(c, "--runner "+string(r.Engine), unused...)
}

// options is a flag of pairs, whose values may have any text. The empty pair clears it.
type options map[string]string

func (o options) Set(pair string) error {
	name, value, ok := strings.Cut(pair, "=")
	if pair == "" {
		clear(o)
	} else if o[strings.TrimLeft(name, "-")] = value; !ok || name == "" {
		return errors.New("it is not KEY=VALUE")
	}
	return nil
}

func (o options) String() string { return strings.Join(slices.Sorted(maps.Keys(o)), ",") }

func (options) Type() string { return "key=value" }
