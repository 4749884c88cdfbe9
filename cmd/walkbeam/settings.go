package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/pipelines/gate"
)

const (
	envPrefix      = "WALKBEAM_"
	maxConfigBytes = 1 << 20

	// inherited annotates a flag that was set by the environment or the file, not on the command line.
	inherited = "walkbeam_inherited"
)

// config is a file of settings, by the names of their flags.
type config map[string]yaml.Node

// inheritSettings gives each flag that the command line left out its value from the environment, or
// else from the config file.
func inheritSettings(c *cobra.Command) (file config, err error) {
	flags := c.Flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := envPrefix + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		// WALKBEAM_VERSION is more likely to name an image than to ask for --version.
		if value := os.Getenv(variable); value != "" && flag.Name != "help" && flag.Name != "version" {
			err = errors.Join(err, inherit(flags, flag, variable, strings.Split(value, "\n")))
		}
	})
	path, _ := flags.GetString("config")
	if err != nil || path == "" {
		return nil, err
	}
	if file, err = readConfig(c, path); err != nil {
		return nil, fault.Usage.Errorf("%s: %s", path, err.Error())
	}
	return file, file.apply(c, path)
}

func readConfig(c *cobra.Command, path string) (file config, err error) {
	f, err := storage.Open(c.Context(), path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if f.Size() > maxConfigBytes {
		return nil, fmt.Errorf("a config file may have at most %d bytes", maxConfigBytes)
	}
	if err := yaml.NewDecoder(f).Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return file, nil
}

// apply sets the flags that the file names. A name that no command has is a mistake.
func (file config) apply(c *cobra.Command, path string) error {
	flags := c.Flags()
	for _, key := range slices.Sorted(maps.Keys(file)) {
		node, name := file[key], flagName(key)
		place := fmt.Sprintf("%s, line %d, %s", path, node.Line, key)
		flag := flags.Lookup(name)
		if flag == nil && (name == inputsKey || anyCommandHas(c.Root(), name)) {
			continue
		} else if flag == nil {
			return fault.Usage.Errorf("%s: there is no such setting", place)
		}
		values, err := valuesOf(&node)
		if err != nil {
			return fault.Usage.Errorf("%s: %w", place, err)
		}
		if err := inherit(flags, flag, place, values); err != nil {
			return err
		}
	}
	return nil
}

func flagName(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "-")) }

// valuesOf returns a setting as it would be typed: once, or for a list or map once for each entry.
// Text is kept as it is written, so that a column named 007 or no stays that.
func valuesOf(node *yaml.Node) (values []string, err error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch node.Kind {
	case yaml.SequenceNode:
		err = node.Decode(&values)
	case yaml.MappingNode:
		var entries map[string]string
		err = node.Decode(&entries)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			values = append(values, key+"="+entries[key])
		}
	default:
		if node.Tag != "!!null" {
			values = []string{node.Value}
		}
	}
	return values, err
}

// inherit sets a flag, unless it or one that excludes it is set already.
func inherit(flags *pflag.FlagSet, flag *pflag.Flag, place string, values []string) error {
	rivals := strings.Fields(strings.Join(flag.Annotations["cobra_annotation_mutually_exclusive"], " "))
	if flag.Changed || len(values) == 0 || slices.ContainsFunc(rivals, flags.Changed) {
		return nil
	}
	if _, isList := flag.Value.(pflag.SliceValue); len(values) > 1 && !isList && !strings.Contains(flag.Value.Type(), "=") {
		return fault.Usage.Errorf("%s: --%s takes one value, not %d", place, flag.Name, len(values))
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, value); err != nil {
			return fault.Usage.Errorf("%s: %w", place, err)
		}
	}
	return flags.SetAnnotation(flag.Name, inherited, []string{place})
}

func anyCommandHas(c *cobra.Command, name string) bool {
	return c.Flags().Lookup(name) != nil ||
		slices.ContainsFunc(c.Commands(), func(child *cobra.Command) bool { return anyCommandHas(child, name) })
}

// refuseFlags deals with flags that the job has no use for. One on the command line is an error. One
// from the environment or the file, which may serve many jobs, goes back to its default.
func refuseFlags(c *cobra.Command, job string, names ...string) error {
	for _, name := range names {
		flag := c.Flags().Lookup(name)
		if flag == nil || !flag.Changed {
			continue
		}
		if flag.Annotations[inherited] == nil {
			return fault.Usage.Errorf("%s does not use --%s", job, name)
		}
		reset := func() error { return flag.Value.Set(flag.DefValue) }
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			reset = func() error { return list.Replace(nil) }
		}
		if flag.Changed = false; reset() != nil {
			return fault.Usage.Errorf("%s: %s does not use --%s", flag.Annotations[inherited][0], job, name)
		}
	}
	return nil
}

// dropInheritedMinimums sets aside the minimums from the environment or the file that are for other commands.
func dropInheritedMinimums(c *cobra.Command, least gate.Minimums, own ...string) {
	all := []string{"nodes", "edges", "nodes_kept", "micro_f1", "macro_f1", "accuracy", "auc", "recall", "mrr", "hits", "raw"}
	if c.Flags().Lookup("min").Annotations[inherited] != nil {
		maps.DeleteFunc(least, func(name string, _ float64) bool {
			kind := name[:strings.IndexAny(name+".", ".@")]
			return slices.Contains(all, kind) && !slices.Contains(own, kind)
		})
	}
}
