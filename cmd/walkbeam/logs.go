package main

import (
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/walkbeam/walkbeam/io/fault"
)

// The formats of what goes to standard error.
const (
	textLog = "text"
	jsonLog = "json"
)

// jsonLogger returns the logger that --log-format json asks for, or nil.
func jsonLogger(c *cobra.Command) *slog.Logger {
	if flag := c.Flags().Lookup("log-format"); flag == nil || flag.Value.String() != jsonLog {
		return nil
	}
	return slog.New(slog.NewJSONHandler(c.ErrOrStderr(), nil))
}

// reportError says why a command failed.
func reportError(c *cobra.Command, stderr io.Writer, err error) {
	if log := jsonLogger(c); log != nil {
		log.Error(err.Error(), "exit_code", exitCode(err))
		return
	}
	fmt.Fprintf(stderr, "walkbeam: %v\n", err)
	if fault.KindOf(err) == fault.Usage {
		fmt.Fprintf(stderr, "See '%s --help'.\n", c.CommandPath())
	}
}
