package storage

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/walkbeam/walkbeam/internal/s3test"
	"github.com/walkbeam/walkbeam/io/fault"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantKind(t *testing.T, err error, kind fault.Kind, phrase string) {
	t.Helper()
	if err == nil || fault.KindOf(err) != kind || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v of kind %s, want kind %s with %q", err, fault.KindOf(err), kind, phrase)
	}
}

func put(t *testing.T, path string, content []byte) {
	t.Helper()
	size, err := Write(t.Context(), path, func(w io.Writer) error {
		_, err := io.Copy(w, io.LimitReader(bytes.NewReader(content), int64(len(content))))
		return err
	})
	if err != nil || size != int64(len(content)) {
		t.Fatalf("wrote %d of %d bytes: %v", size, len(content), err)
	}
}

func get(t *testing.T, path string) ([]byte, error) {
	t.Helper()
	f, err := Open(t.Context(), path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

func wantContent(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := get(t, path); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s has %d bytes, which differ from the %d wanted: %v", path, len(got), len(want), err)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

// names joins the paths of files, relative to folder.
func names(folder string, files []Entry) string {
	var all []string
	for _, file := range files {
		all = append(all, strings.TrimPrefix(file.Path, folder+"/"))
	}
	return strings.Join(all, " ")
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		for _, size := range []int{0, 1, minRange - 1, minRange, minRange + 1, partSize + maxRange/2} {
			path, content := Join(folder, "a b+c%20é", "day=1?"), noise(size)
			put(t, path, content)
			wantContent(t, path, content)
			mapped, release, err := Map(t.Context(), path)
			if err != nil || !bytes.Equal(mapped, content) {
				t.Fatalf("a map of %d bytes differs: %v", size, err)
			}
			release()
		}
	})
}

func TestReadsAtRandomPlaces(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		content, random := noise(5_000_000), rand.New(rand.NewPCG(1, 2))
		put(t, Join(folder, "f"), content)
		f, err := Open(t.Context(), Join(folder, "f"))
		must(t, err)
		defer f.Close()
		for range 100 {
			at, got := random.IntN(len(content)), make([]byte, 1<<random.IntN(21))
			want := content[at:min(at+len(got), len(content))]
			if n, err := f.ReadAt(got, int64(at)); !bytes.Equal(got[:n], want) || (err != nil) != (n < len(got)) {
				t.Fatalf("%d bytes at %d: got %d, %v", len(got), at, n, err)
			}
		}
	})
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		path, failure := Join(folder, "f"), errors.New("no more")
		put(t, path, []byte("old"))
		for _, size := range []int{10, 2 * writeBuffer, partSize + 1} {
			_, err := Write(t.Context(), path, func(w io.Writer) error {
				_, err := w.Write(make([]byte, size))
				return errors.Join(err, failure)
			})
			wantKind(t, err, fault.Other, "no more")
			wantContent(t, path, []byte("old"))
			if files, err := List(t.Context(), folder); len(files) != 1 {
				t.Fatalf("left %v: %v", files, err)
			}
		}
	})
}

func TestFolders(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		ctx := t.Context()
		for _, name := range []string{"a/_1", "a/2", "a/b/3", "ab/4"} {
			put(t, Join(folder, name), []byte(name))
		}
		want := func(want string) func([]Entry, error) {
			return func(files []Entry, err error) {
				t.Helper()
				if got := names(folder, files); got != want || err != nil {
					t.Fatalf("got %q, want %q: %v", got, want, err)
				}
			}
		}
		want("a/2 a/_1")(List(ctx, Join(folder, "a")))
		want("a/2 a/_1 a/b/3")(Tree(ctx, Join(folder, "a")+"/"))
		want("")(List(ctx, Join(folder, "none")))
		want("")(Tree(ctx, Join(folder, "none")))
		for name, there := range map[string]bool{"a/2": true, "a": false, "a/": false, "a/2/x": false, "none": false} {
			if got, err := Exists(ctx, folder+"/"+name); got != there || err != nil {
				t.Errorf("Exists(%q) = %t, %v", name, got, err)
			}
		}
		must(t, Move(ctx, Join(folder, "a/2"), Join(folder, "ab/4")))
		wantContent(t, Join(folder, "ab/4"), []byte("a/2"))
		must(t, errors.Join(Remove(ctx, Join(folder, "a/_1")), Remove(ctx, Join(folder, "none"))))
		want("a/b/3 ab/4")(Tree(ctx, folder))
		must(t, errors.Join(RemoveAll(ctx, Join(folder, "a")), RemoveAll(ctx, Join(folder, "none"))))
		want("ab/4")(Tree(ctx, folder))

		_, err := get(t, Join(folder, "none"))
		wantKind(t, err, fault.NoInput, Join(folder, "none"))
		wantKind(t, Move(ctx, Join(folder, "none"), Join(folder, "x")), fault.NoInput, Join(folder, "none"))
	})
}

func TestMatch(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		for _, name := range strings.Fields(`t/d=1/a.csv t/d=2/b.csv t/d=2/c.txt t/d=2/.b.crc t/_tmp/x.csv t/_SUCCESS t/top.csv
			t2/e.csv t/out/embeddings/p [1].csv 1.csv`) {
			put(t, Join(folder, name), []byte("x"))
		}
		put(t, Join(folder, "empty"), nil)
		match := func(patterns string) ([]Entry, error) {
			paths := strings.Fields(patterns)
			for i := range paths {
				paths[i] = folder + "/" + paths[i]
			}
			return Match(t.Context(), paths, Join(folder, "t/out/embeddings"))
		}
		for patterns, want := range map[string]string{
			"t":                     "t/d=1/a.csv t/d=2/b.csv t/d=2/c.txt t/top.csv",
			"t/d=2/ t/d=2/b.csv t2": "t/d=2/b.csv t/d=2/c.txt t2/e.csv",
			"t/*.csv":               "t/top.csv",
			"t/*/*.csv":             "t/d=1/a.csv t/d=2/b.csv",
			"t/**/*.csv":            "t/d=1/a.csv t/d=2/b.csv t/top.csv",
			"t/d=[2-9]":             "t/d=2/b.csv t/d=2/c.txt",
			"t/d=?/":                "t/d=1/a.csv t/d=2/b.csv t/d=2/c.txt",
			"{t/d=1,t2}/*":          "t/d=1/a.csv t2/e.csv",
			"t/_*/*.csv":            "t/_tmp/x.csv",
			"t/_tmp":                "t/_tmp/x.csv",
			"[1].csv":               "[1].csv",
			"empty":                 "empty",
		} {
			if files, err := match(patterns); names(folder, files) != want || err != nil {
				t.Errorf("%s: got %q, want %q: %v", patterns, names(folder, files), want, err)
			}
		}
		for _, pattern := range []string{"none", "t/to", "t/*.gz", "t/out", "t2 none"} {
			_, err := match(pattern)
			wantKind(t, err, fault.NoInput, folder)
		}
		_, err := match("t/[")
		wantKind(t, err, fault.Usage, "t/[")
	})
}

func TestLinks(t *testing.T) {
	folder := t.TempDir()
	put(t, Join(folder, "real/f"), []byte("x"))
	must(t, errors.Join(os.Symlink("real", Join(folder, "twin")), os.Symlink("..", Join(folder, "real/loop"))))
	if files, err := Match(t.Context(), []string{"file://" + folder}); names(folder, files) != "real/f" {
		t.Errorf("Match gives %v, %v", files, err)
	}
	if files, err := Tree(t.Context(), folder); names(folder, files) != "real/f real/loop twin" {
		t.Errorf("Tree gives %v, %v", files, err)
	}
	if !Within(Join(folder, "twin/not/yet"), Join(folder, "real")) || Within(Join(folder, "really"), Join(folder, "real")) {
		t.Error("Within must follow links, and compare whole names")
	}
}

func TestPaths(t *testing.T) {
	for _, c := range [][2]string{
		{Join("s3://b", "x", "y"), "s3://b/x/y"},
		{Join("s3a://b/x/", "../../y/"), "s3a://b/y"},
		{Join("file:///a", "b"), "/a/b"},
		{Join("file:/a%20", "b"), "/a%20/b"},
		{Join("file://localhost/a", "b"), "/a/b"},
		{Join("a:b", "c"), "a:b/c"},
		{Dir("gs://b/x/y"), "gs://b/x"},
		{Dir("gs://b/x"), "gs://b/"},
		{Dir("gs://b"), "gs://b/"},
		{Dir("x"), "."},
		{Base("gs://b/x/y/"), "y"},
		{identity("S3A://b/x/"), "s3://b/x"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestRefusedPathsAreNotRepeated(t *testing.T) {
	s3test.Start(t)
	for _, path := range []string{
		"s3://id:secret@bucket/key", "s3a://id:sec/secret@bucket/key", "s3://bucket/key?X-Amz-Signature=secret",
		"abfss://secret@account/key", "s3:///secret", "file://secret/key",
	} {
		_, matching := Match(t.Context(), []string{path})
		_, naming := Abs(path)
		for _, err := range []error{matching, naming, Check(path), WriteJSON(t.Context(), Join(path, "x"), 1)} {
			if wantKind(t, err, fault.Usage, "://"); strings.Contains(err.Error(), "secret") {
				t.Errorf("%q repeats the path", err)
			}
		}
	}
}

func FuzzPaths(f *testing.F) {
	for _, seed := range []string{"s3://b/k", "gs://b", "file:///a/b", "a/../b", "s3a://b//k/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		absolute, err := Abs(path)
		if err != nil {
			return
		}
		child := Join(absolute, "child")
		if again, _ := Abs(absolute); !slices.Equal([]string{again, Dir(child), Base(child)}, []string{absolute, absolute, "child"}) {
			t.Errorf("%q is %q, then %q, and has the child %q", path, absolute, again, child)
		}
	})
}
