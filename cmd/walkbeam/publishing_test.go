package main

import (
	"bufio"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/walkbeam/walkbeam/internal/s3test"
	"github.com/walkbeam/walkbeam/io/output"
	"github.com/walkbeam/walkbeam/io/storage"
	"github.com/walkbeam/walkbeam/io/vectortable"
)

// filesIn returns the content of each file below a folder, by its path from there.
func filesIn(t *testing.T, folder string) map[string]string {
	t.Helper()
	files, err := storage.Tree(t.Context(), folder)
	must(t, err)
	all := map[string]string{}
	for _, file := range files {
		data, release, err := storage.Map(t.Context(), file.Path)
		must(t, err)
		all[strings.TrimPrefix(file.Path, folder+"/")] = string(data)
		release()
	}
	return all
}

// embeddedIDs returns the ids that a reader of the table finds.
func embeddedIDs(t *testing.T, folder string) string {
	t.Helper()
	table, err := vectortable.Read(t.Context(), storage.Join(folder, output.Embeddings))
	must(t, err)
	var all []string
	for i := range table.IDs.Len() {
		all = append(all, table.IDs.Text(i))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// wantOnly checks that a folder holds a finished output with these ids, and nothing else.
func wantOnly(t *testing.T, folder, ids string) {
	t.Helper()
	m, err := output.ReadManifest(t.Context(), folder)
	must(t, err)
	want := []string{output.ManifestName, output.SuccessName}
	for _, file := range m.Files {
		want = append(want, file.Path)
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(filesIn(t, folder))); !slices.Equal(got, want) || embeddedIDs(t, folder) != ids {
		t.Fatalf("found %q with the ids %q; want %q with %q", got, embeddedIDs(t, folder), want, ids)
	}
}

func runProcess(c *exec.Cmd) outcome {
	said, _ := c.CombinedOutput()
	return outcome{code: c.ProcessState.ExitCode(), stderr: string(said)}
}

func TestRerunInTheSamePlace(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, out string) {
		edges := csv(t, "a,b; b,c")
		publishTo(t, out, "embed", edges)
		first := filesIn(t, out)
		if again := try(t, "embed", edges, "-o", out); again.code != 0 || !strings.Contains(again.stdout, "Already done") {
			t.Errorf("the same run again gave %+v", again)
		}
		try(t, "embed", edges, "-o", out, "--seed", "2").expect(t, 73, "seed was 1 and is now 2")
		must(t, os.WriteFile(edges, []byte("src,dst\na,b\nb,d\n"), 0o666))
		try(t, "embed", edges, "-o", out).expect(t, 73, "content differs", "--overwrite")
		try(t, "embed", csv(t, "a,b,-1"), "-o", out, "--overwrite").expect(t, 65)
		if !maps.Equal(filesIn(t, out), first) {
			t.Error("the output changed")
		}
		publishTo(t, out, "embed", edges, "--overwrite")
		wantOnly(t, out, "a b d")
	})
}

func TestDamagedOutputIsRepairedOnlyByTheSameRun(t *testing.T) {
	edges := csv(t, "a,b; b,c")
	p := publish(t, "embed", edges)
	must(t, os.Remove(filepath.Join(p.dir, p.Files[0].Path)))
	try(t, "embed", csv(t, "a,b"), "-o", p.dir).expect(t, 73)
	publishTo(t, p.dir, "embed", edges)
	wantOnly(t, p.dir, "a b c")
}

func TestKilledAtEachStageOfAnOverwrite(t *testing.T) {
	out, before, after := t.TempDir(), csv(t, "a,b"), csv(t, "a,b; b,c")
	unbroken := publish(t, "embed", after)
	for stages := range strings.Count(unbroken.stderr, "\n") {
		publishTo(t, out, "embed", before, "--overwrite")
		c := process(t, "embed", after, "-o", out, "--overwrite")
		stderr, err := c.StderrPipe()
		must(t, err)
		must(t, c.Start())
		for lines, seen := bufio.NewScanner(stderr), 0; seen <= stages && lines.Scan(); {
			seen++
		}
		_, _ = c.Process.Kill(), c.Wait()
		if ids := embeddedIDs(t, out); ids != "a b" && ids != "a b c" {
			t.Fatalf("a reader finds %q", ids)
		}
		rerun := publishTo(t, out, "embed", after, "--overwrite")
		if wantOnly(t, out, "a b c"); !reflect.DeepEqual(rerun.vectors(), unbroken.vectors()) {
			t.Error("the rerun's vectors are not those of an unbroken run")
		}
	}
}

// A limit on the size of files stands in for the end of the disk, and is met by one file after another.
func TestDiskFillsDuringAnOverwrite(t *testing.T) {
	out, after := publish(t, "embed", csv(t, "a,b")).dir, csv(t, "a,b; b,c")
	first := filesIn(t, out)
	for _, blocks := range []string{"0", "1", "2", "4"} {
		c := process(t, "embed", after, "-o", out, "--overwrite", "--dim", "512")
		c.Path, c.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f $0 && exec "$@"`, blocks}, c.Args...)
		if runProcess(c).expect(t, 75, "file too large"); !maps.Equal(filesIn(t, out), first) {
			t.Fatalf("with %s blocks the output changed", blocks)
		}
	}
	publishTo(t, out, "embed", after, "--overwrite")
	wantOnly(t, out, "a b c")
}

func TestReadOnlyOutput(t *testing.T) {
	for _, locked := range []string{".", output.Embeddings} {
		out, after := publish(t, "embed", csv(t, "a,b")).dir, csv(t, "a,b; b,c")
		first := filesIn(t, out)
		c := process(t, "embed", after, "-o", out, "--overwrite")
		if os.Getuid() == 0 { // Permissions do not bind root.
			const nobody = 65534
			c.Path, c.SysProcAttr = "/proc/self/exe", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
			must(t, filepath.WalkDir(filepath.Dir(filepath.Dir(out)), func(path string, _ fs.DirEntry, _ error) error {
				return os.Chown(path, nobody, nobody)
			}))
		}
		must(t, os.Chmod(filepath.Join(out, locked), 0o555))
		got := runProcess(c)
		must(t, os.Chmod(filepath.Join(out, locked), 0o755))
		if got.expect(t, 77, out); !maps.Equal(filesIn(t, out), first) {
			t.Errorf("with %s read-only the output changed", locked)
		}
	}
}

func TestNoWritableHomeOrTemporaryFolder(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, root string) {
		for _, runner := range []string{"direct", "prism"} {
			out, nowhere := storage.Join(root, runner), os.DevNull+"/nowhere"
			c := process(t, "embed", csv(t, "a,b"), "-o", out, "--runner", runner)
			c.Env, c.Dir = append(c.Env, "HOME="+nowhere, "TMPDIR="+nowhere, "XDG_CACHE_HOME="+nowhere), t.TempDir()
			runProcess(c).expect(t, 0)
			if wantOnly(t, out, "a b"); len(filesIn(t, c.Dir)) > 0 {
				t.Error("files were written to the current folder")
			}
		}
	})
}

func TestUsersFilesInTheOutput(t *testing.T) {
	out := t.TempDir()
	edges := fileIn(t, out, "edges.csv", "src,dst\na,b\n")
	publishTo(t, out, "embed", out, "--keep-walks")
	publishTo(t, out, "embed", out, "--overwrite")
	theirs := fileIn(t, out, "embeddings/mine.parquet", "mine")
	try(t, "embed", edges, "-o", out, "--seed", "2", "--overwrite").expect(t, 73, theirs)
	if all := filesIn(t, out); all["edges.csv"] == "" || all["embeddings/mine.parquet"] != "mine" {
		t.Errorf("the folder holds %q", slices.Collect(maps.Keys(all)))
	}
}

func TestMovedOutput(t *testing.T) {
	edges, moved := csv(t, "a,b; b,c"), filepath.Join(t.TempDir(), output.Walks)
	walked := publish(t, "walk", edges)
	must(t, os.Rename(walked.dir, moved))
	if again := try(t, "walk", "file://"+edges, "-o", "file://"+moved); !strings.Contains(again.stdout, "Already done") {
		t.Errorf("the same run gave %+v", again)
	}
	if !reflect.DeepEqual(publish(t, "train", moved).vectors(), publish(t, "embed", edges).vectors()) {
		t.Error("the moved corpus gives other vectors")
	}
}

func TestOutputIsNotItsOwnInput(t *testing.T) {
	out := publish(t, "walk", csv(t, "a,b")).dir
	first := filesIn(t, out)
	for _, input := range []string{out, filepath.Join(out, output.Walks)} {
		try(t, "train", input, "-o", out, "--overwrite").expect(t, 64, "another folder")
	}
	if !maps.Equal(filesIn(t, out), first) {
		t.Error("the output changed")
	}
}

func TestSecondRunOnAnOutputExits75(t *testing.T) {
	server, out := s3test.Start(t), t.TempDir()
	reached, proceed := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() {
		close(reached)
		<-proceed
	})
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		hold()
		store.ServeHTTP(w, r)
	})
	edges, first := csv(t, "a,b"), make(chan outcome)
	go func() { first <- runProcess(process(t, "embed", edges, "-o", out, "--work", server.Root)) }()
	select {
	case <-reached:
	case early := <-first:
		t.Fatalf("the first run gave %+v", early)
	}
	second := try(t, "embed", csv(t, "x,y"), "-o", out, "--overwrite")
	close(proceed)
	(<-first).expect(t, 0)
	second.expect(t, 75, "another run")
	wantOnly(t, out, "a b")
}

func TestPathsWithCredentialsAreRefusedUnspoken(t *testing.T) {
	s3test.Start(t)
	path, edges, out := "s3://key:hunter2@bucket/folder", csv(t, "a,b"), t.TempDir()
	for _, args := range [][]string{{path, "-o", out}, {edges, "-o", path}, {edges, "-o", out, "--work", path}} {
		got := try(t, append([]string{"embed"}, args...)...)
		if got.expect(t, 64, "environment"); strings.Contains(got.stdout+got.stderr, "hunter2") {
			t.Errorf("%q shows the secret", got.stderr)
		}
	}
}

func TestAPathThatIsNotUTF8IsRefused(t *testing.T) {
	dir, edges := t.TempDir(), csv(t, "a,b")
	for _, flag := range []string{"-o", "--work"} {
		try(t, "walk", edges, "-o", filepath.Join(dir, "out"), flag, filepath.Join(dir, "caf\xe9"), "--runner", "prism").expect(t, 64, "not UTF-8")
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("the runs left %v: %v", left, err)
	}
	if os.WriteFile(filepath.Join(dir, "caf\xe9.csv"), []byte("1,2\n"), 0o666) == nil { // Some file systems refuse it themselves.
		refuse(t, 64, []string{"walk", dir}, `caf\xe9.csv" is not UTF-8`)
	}
}
