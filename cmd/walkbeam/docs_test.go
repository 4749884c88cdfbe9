package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var rewrite = flag.Bool("rewrite", false, "write docs/commands.md anew")

// eachCommand visits the commands below c that do something.
func eachCommand(c *cobra.Command, visit func(*cobra.Command)) {
	for _, child := range c.Commands() {
		if eachCommand(child, visit); !child.HasSubCommands() {
			visit(child)
		}
	}
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	text := "# Commands\n\nThis page is generated from the help, by `go test ./cmd/walkbeam -run Reference -rewrite`.\n"
	eachCommand(rootCommand(), func(c *cobra.Command) {
		text += fmt.Sprintf("\n## %s\n\n```text\n%s\n\n%s\n\nExamples:\n%s\n\nFlags:\n%s```\n",
			c.CommandPath(), c.UseLine(), c.Long, c.Example, c.Flags().FlagUsagesWrapped(120))
	})
	if *rewrite {
		must(t, os.WriteFile(path, []byte(text), 0o666))
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != text {
		t.Errorf("%s differs from the help; run this test with -rewrite", path)
	}
}

// The tutorial's commands are run in full by interop/test_tutorial.py.
func TestTheCommandLinesOfTheDocsAreValid(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	commandLine, word := regexp.MustCompile(`(?m)^ *walkbeam ([a-z](?:.*\\\n)*.*)`), regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	seen := 0
	for _, page := range append(pages, "../../README.md") {
		content, err := os.ReadFile(page)
		must(t, err)
		for _, block := range regexp.MustCompile("(?s)```(?:sh|text)\n(.*?)```").FindAllString(string(content), -1) {
			for _, found := range commandLine.FindAllStringSubmatch(block, -1) {
				line, _, _ := strings.Cut(strings.ReplaceAll(found[1], "\\\n", ""), " #")
				if strings.HasSuffix(line, "[flags]") {
					continue
				}
				args := word.FindAllString(line, -1)
				for i := range args {
					args[i] = strings.Trim(args[i], `'"`)
				}
				c, rest, err := rootCommand().Find(args)
				if seen++; err == nil {
					err = cmp.Or(c.ParseFlags(rest), c.ValidateArgs(c.Flags().Args()), c.ValidateFlagGroups())
				}
				if err != nil {
					t.Errorf("%s: walkbeam %s: %v", page, line, err)
				}
			}
		}
	}
	if seen < 40 {
		t.Errorf("only %d command lines were found", seen)
	}
}
