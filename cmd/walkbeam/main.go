// Command walkbeam turns edge tables into embedding tables.
package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/internal/memory"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/pipelines"
)

func main() { os.Exit(runProgram()) }

func runProgram() (exitCode int) {
	if os.Getenv("GOGC") == "" {
		memory.Pace()
	}
	pipelines.Init()
	return run(stopOnSignal(), os.Args[1:], os.Stdout, os.Stderr)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "walkbeam",
		Short: "Turn edge tables into embedding tables",
		Long: `walkbeam reads a graph from Parquet files, lake tables or text, and writes one vector for each
node to a Parquet table that joins back to them by id.`,
		Example:       "  walkbeam embed edges.parquet -o out/",
		Version:       pipelines.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(embedCommand(), walkCommand(), trainCommand(), inspectCommand())
	root.AddCommand(countCommand(), embedGraphsCommand())
	root.AddCommand(useCommands()...)
	return root
}

// run carries out a command line, and returns the exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !errors.As(err, new(jobError)) { // Then cobra refused the command line.
		err = fault.Usage.Wrap(err)
	}
	reportError(command, stderr, err)
	return exitCode(err)
}

// jobError marks an error that arose after the command line was accepted.
type jobError struct{ error }

func (e jobError) Unwrap() error { return e.error }

// exitCodes follow sysexits.h.
var exitCodes = map[fault.Kind]int{
	fault.Other:     1,
	fault.Quality:   3,
	fault.Usage:     64,
	fault.BadData:   65,
	fault.NoInput:   66,
	fault.Exists:    73,
	fault.Temporary: 75,
	fault.Denied:    77,
}

func exitCode(err error) int {
	if stopped, ok := errors.AsType[signalError](err); ok {
		return 128 + int(stopped.Signal)
	}
	return exitCodes[fault.KindOf(err)]
}

type signalError struct{ syscall.Signal }

func (e signalError) Error() string { return "stopped by a signal: " + e.String() }

// stopOnSignal returns a context that the first signal cancels. A second one ends the process at once.
func stopOnSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		number, _ := (<-signals).(syscall.Signal)
		signal.Stop(signals)
		cancel(signalError{number})
	}()
	return ctx
}
