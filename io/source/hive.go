package source

import (
	"net/url"
	"slices"
	"strings"

	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/table"
)

// key is a column that a folder named "name=value" gives the files below it.
type key struct {
	table.Field
	value table.Value

	// outer is whether the folder is part of every path that the user gave. It may then be no
	// partition at all, and counts only if it is asked for by name.
	outer bool
}

const hiveNull = "__HIVE_DEFAULT_PARTITION__"

func parseKeys(folder string) (keys []key) {
	for name := range strings.SplitSeq(folder, "/") {
		name, value, ok := strings.Cut(name, "=")
		if !ok || name == "" {
			continue
		}
		k := key{Field: table.Field{Name: unescape(name), Kind: table.Text, Type: "partition key"}}
		if value != hiveNull {
			k.value = table.Value(unescape(value))
		}
		keys = append(keys, k)
	}
	return keys
}

// unescape leaves a percent sign that escapes nothing as it is, as Hive does.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// keysOf returns a file's keys, of which the first so many are outer. Of two with one name the nearer counts.
func keysOf(path string, outer int) (keys []key) {
	for i, k := range parseKeys(storage.Dir(path)) {
		k.outer = i < outer
		keys = append(slices.DeleteFunc(keys, func(other key) bool { return strings.EqualFold(other.Name, k.Name) }), k)
	}
	return keys
}

// commonFolder returns the start that all paths share, up to the first wildcard.
func commonFolder(paths []string) string {
	var common []string
	for i, path := range paths {
		names := strings.Split(storage.Join(path), "/")
		if i == 0 {
			common = names
		}
		shared := 0
		for shared < min(len(common), len(names)) && common[shared] == names[shared] && !strings.ContainsAny(names[shared], "*?[{") {
			shared++
		}
		common = common[:shared]
	}
	return strings.Join(common, "/")
}

// keysExclude reports whether a file's folders alone show that none of its rows pass.
func keysExclude(keys []key, where []table.Condition) bool {
	for _, condition := range where {
		for _, k := range keys {
			if k.outer || !strings.EqualFold(k.Name, condition.Column) {
				continue
			}
			if comparison, err := condition.On(k.Field); err == nil && comparison.Excludes(k.Only(k.value)) {
				return true
			}
		}
	}
	return false
}
