package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/walkbeam/walkbeam/io/edgetable"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/pipelines"
)

// inputsKey names the list of inputs in a config file. Each is a path, or has one beside settings of its own.
const inputsKey = "inputs"

// ownFlags are those that an input may have for itself.
var ownFlags = []string{"src", "dst", "weight", "relation", "graph", "src-type", "dst-type", "format", "header", "no-header", "where", "snapshot"}

// takesInputs lets a command whose arguments are edges take them from the config file instead.
func takesInputs(c *cobra.Command, read *edgetable.Options) *cobra.Command {
	run := c.RunE
	var paths []string
	c.Args = cobra.ArbitraryArgs
	c.PreRunE = func(c *cobra.Command, args []string) error {
		file, err := inheritSettings(c)
		if paths = args; err == nil && len(args) == 0 {
			paths, read.Inputs, err = file.inputs(c)
		}
		return cmp.Or(err, cobra.MinimumNArgs(1)(c, paths))
	}
	c.RunE = func(c *cobra.Command, _ []string) error { return run(c, paths) }
	return c
}

// inputs returns the paths of the file's inputs, and the options of each.
func (file config) inputs(c *cobra.Command) (paths []string, each []edgetable.Own, err error) {
	name, _ := c.Flags().GetString("config")
	var entries []yaml.Node
	for key, list := range file {
		if flagName(key) == inputsKey && list.Decode(&entries) != nil {
			return nil, nil, fault.Usage.Errorf("%s, line %d: %s must be a list", name, list.Line, key)
		}
	}
	for _, entry := range entries {
		own := config{}
		if entry.Decode(&own) != nil {
			own = config{"path": entry}
		}
		path, options, err := readInput(own, name, entry.Line)
		if err != nil {
			return nil, nil, err
		}
		paths, each = append(paths, path), append(each, options.Own())
	}
	return paths, each, nil
}

// readInput reads one entry of the list, as if its settings were the flags of a command.
func readInput(own config, name string, line int) (path string, _ edgetable.Options, err error) {
	var input pipelines.Edges
	c := new(cobra.Command)
	edgeFlags(c, &input)
	c.Flags().StringVar(&path, "path", "", "")
	c.Flags().StringVar(&input.Read.Relation, "relation", "", "")
	c.Flags().StringVar(&input.Read.Graph, "graph", "", "")
	for _, key := range slices.Sorted(maps.Keys(own)) {
		if flagName(key) != "path" && !slices.Contains(ownFlags, flagName(key)) {
			return "", input.Read, fault.Usage.Errorf("%s, line %d, %s: an input has a path and any of %s", name, own[key].Line, key, strings.Join(ownFlags, ", "))
		}
	}
	if err = own.apply(c, name); err == nil && path == "" {
		err = fault.Usage.Errorf("%s, line %d: the input has no path", name, line)
	}
	return path, input.Read, err
}
