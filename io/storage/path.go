package storage

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/walkbeam/walkbeam/io/fault"
)

// address is a path taken apart. Nothing in it is percent-decoded: like Hadoop, lake tables mean
// their locations to the letter.
type address struct {
	scheme, bucket string // Empty on a disk.
	name           string // An object's key, or a path on a disk.
}

// services gives the usual spelling of each object store's scheme.
var services = map[string]string{"s3": "s3", "s3a": "s3", "s3n": "s3", "gs": "gs", "gcs": "gs"}

var (
	fileURI    = regexp.MustCompile(`(?is)^file:(?://(?:localhost)?)?(/(?:[^/].*)?)$`)
	anyURI     = regexp.MustCompile(`(?s)^([A-Za-z][A-Za-z0-9+.-]*)://([^/]*)/?(.*)$`)
	bucketName = regexp.MustCompile(`^[\w.-]+$`)
	query      = regexp.MustCompile(`\?[\w-]{4,}=`) // A lone question mark belongs to a glob.
)

func split(path string) address {
	if found := fileURI.FindStringSubmatch(path); found != nil {
		return address{name: found[1]}
	}
	if found := anyURI.FindStringSubmatch(path); found != nil {
		return address{strings.ToLower(found[1]), found[2], found[3]}
	}
	return address{name: path}
}

// check never repeats the address, since one that it refuses may hold a secret.
func (a address) check() error {
	switch {
	case a.scheme == "":
		return nil
	case a.scheme == "file":
		return fault.Usage.Errorf("a file:// path must be absolute, as in file:///data/edges.csv")
	case services[a.scheme] == "":
		return fault.Usage.Errorf("%s:// is not supported; a path is local, or starts with s3:// or gs://", a.scheme)
	case !bucketName.MatchString(a.bucket) || query.MatchString(a.name):
		return fault.Usage.Errorf("write %s://BUCKET/KEY and no more; credentials and endpoints come from the environment", a.scheme)
	}
	return nil
}

func (a address) String() string {
	if a.scheme == "" {
		return a.name
	}
	return a.scheme + "://" + a.bucket + "/" + a.name
}

// with returns the address of a cleaned name in the same store.
func (a address) with(name string) address {
	if a.name = name; a.scheme != "" {
		a.name = path.Clean("/" + name)[1:]
	}
	return a
}

// Check refuses a path that names no store that this package knows, or that holds credentials, without
// repeating it. Every function that reaches a store does the same. Check also refuses one that is not UTF-8,
// which would become another path on its way to a worker or into a manifest.
func Check(path string) error {
	if err := split(path).check(); err != nil || utf8.ValidString(path) {
		return err
	}
	return fault.Usage.Errorf("the path %q is not UTF-8 text; rename it", path)
}

// Local returns the operating system's name for a path, and false if it is in an object store.
func Local(path string) (string, bool) {
	a := split(path)
	return a.name, a.scheme == ""
}

// Join is [filepath.Join] for any path.
func Join(elements ...string) string {
	if len(elements) == 0 {
		return ""
	}
	a := split(elements[0])
	return a.with(filepath.Join(append([]string{a.name}, elements[1:]...)...)).String()
}

// Dir is [filepath.Dir] for any path. The root of a bucket is its own folder.
func Dir(path string) string {
	a := split(path)
	return a.with(filepath.Dir(a.name)).String()
}

// Base is [filepath.Base] for any path.
func Base(path string) string { return filepath.Base(path) }

// Abs returns the one spelling of a path that does not depend on the working folder.
func Abs(path string) (string, error) {
	a := split(path)
	if a.scheme == "" {
		absolute, err := filepath.Abs(a.name)
		return absolute, cmp.Or(err, Check(absolute))
	}
	if err := Check(path); err != nil {
		return "", err
	}
	a.scheme = services[a.scheme]
	return a.with(a.name).String(), nil
}

// Within reports whether path is folder or lies below it, once links are followed. Neither need exist.
func Within(path, folder string) bool { return below(identity(path), identity(folder)) }

func below(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, asPrefix(folder))
}

// asPrefix returns what the names of all files below a folder start with.
func asPrefix(folder string) string {
	if folder == "" {
		return ""
	}
	return strings.TrimSuffix(folder, "/") + "/"
}

// identity is the same for all paths of one file.
func identity(path string) string {
	absolute, err := Abs(path)
	if err != nil {
		return path
	}
	if _, onDisk := Local(absolute); !onDisk || absolute == Dir(absolute) {
		return absolute
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	return Join(identity(Dir(absolute)), Base(absolute))
}

// Hidden reports whether table readers skip a file or folder of this name.
func Hidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }
