package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/walkbeam/walkbeam/internal/s3test"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// edition is an output whose files each hold its name. Both have one space, and files of one size
// with the same names, as an update may.
type edition struct {
	name  string
	files []string
}

var (
	monday = edition{"monday", []string{"embeddings/a.parquet", "embeddings/b.parquet", "walks/a.parquet", "_state/a.arrow"}}
	friday = edition{"friday", []string{"embeddings/a.parquet", "embeddings/b.parquet", "counts/a.parquet", "_state/deep/a.arrow"}}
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
		t.Fatalf("got %v, want kind %s with %q", err, kind, phrase)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	_, err := storage.Write(t.Context(), path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
	must(t, err)
}

// snapshot returns the content of each file below a folder.
func snapshot(t *testing.T, folder string) map[string]string {
	t.Helper()
	files, err := filesBelow(t.Context(), folder, "")
	must(t, err)
	all := map[string]string{}
	for _, file := range files {
		data, release, err := storage.Map(t.Context(), storage.Join(folder, file.Path))
		must(t, err)
		all[file.Path] = string(data)
		release()
	}
	return all
}

func (e edition) stage(t *testing.T, folder string) (*Folder, *Manifest) {
	t.Helper()
	f, err := Open(t.Context(), folder, "")
	must(t, err)
	put(t, f.Work("edges/shard"), "work")
	put(t, f.Staged("embeddings/.tmp-1"), "cut short")
	for _, name := range e.files {
		put(t, f.Staged(name), e.name)
	}
	return f, &Manifest{Format: FormatVersion, Version: e.name, Space: "space"}
}

func (e edition) publish(t *testing.T, folder string) {
	t.Helper()
	f, m := e.stage(t, folder)
	must(t, f.Close(t.Context(), f.Commit(t.Context(), m)))
}

// visible returns the name of the edition that a reader finds, or "" if there is no marker. It fails
// the test if the tables are not exactly those of the manifest.
func visible(t *testing.T, folder string) string {
	t.Helper()
	all := snapshot(t, folder)
	if _, marked := all[SuccessName]; !marked {
		return ""
	}
	m, err := ReadManifest(t.Context(), folder)
	must(t, err)
	want := map[string]string{SuccessName: "", ManifestName: all[ManifestName]}
	for _, file := range m.Files {
		want[file.Path] = m.Version
	}
	maps.DeleteFunc(all, func(path, _ string) bool { return tableOf(path) == workName })
	if !maps.Equal(all, want) || len(m.Files) != 4 {
		t.Fatalf("under the marker are %v, want %v", all, want)
	}
	return m.Version
}

// wantAfterRerun opens the folder as the next run would, which must leave just one whole edition.
func wantAfterRerun(t *testing.T, folder, name string) {
	t.Helper()
	f, err := Open(t.Context(), folder, "")
	must(t, err)
	must(t, f.Close(t.Context(), nil))
	if got := visible(t, folder); got != name || f.Intact != (name != "") {
		t.Fatalf("found %q, intact: %t; want %q", got, f.Intact, name)
	}
	if all := snapshot(t, folder); name == "" && len(all) > 0 || name != "" && len(all) != 6 {
		t.Fatalf("files are left over: %v", all)
	}
}

// die leaves a folder as a killed process does.
func die(t *testing.T, f *Folder) {
	t.Helper()
	switch l := f.lock.(type) {
	case *fileLock:
		must(t, l.file.Close())
	case *lease:
		if freeze(l); machine() == "" {
			must(t, storage.Remove(t.Context(), l.path))
		} else {
			must(t, storage.WriteJSON(t.Context(), l.path, holder{Machine: machine(), Process: 1 << 30}))
		}
	}
}

func freeze(l *lease) {
	l.stop()
	l.beating.Wait()
}

// commitPartly takes so many steps after the decision and dies. It reports whether that was all.
func (e edition) commitPartly(t *testing.T, folder string, taken int) bool {
	t.Helper()
	f, m := e.stage(t, folder)
	must(t, f.decide(t.Context(), m))
	steps, _, err := f.remainingSteps(t.Context())
	must(t, err)
	for _, step := range steps[:taken] {
		must(t, step(t.Context()))
	}
	die(t, f)
	return taken == len(steps)
}

func TestCrashAfterEveryStep(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, root string) {
		for _, before := range []string{"", monday.name} {
			var seen string
			for taken, all := 0, false; !all; taken++ {
				folder := storage.Join(root, fmt.Sprint(before, taken))
				if before != "" {
					monday.publish(t, folder)
				}
				all = friday.commitPartly(t, folder, taken)
				seen += visible(t, folder) + ","
				wantAfterRerun(t, folder, friday.name)
			}
			if want := before + ",,,,," + strings.Repeat(",", min(1, len(before))) + ",friday,friday,"; seen != want {
				t.Errorf("readers saw %q, want %q", seen, want)
			}
		}
	})
}

func TestCrashBeforeTheDecision(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		monday.publish(t, folder)
		f, _ := friday.stage(t, folder)
		die(t, f)
		wantAfterRerun(t, folder, monday.name)
	})
}

func TestStoreFailsAfterEveryRequest(t *testing.T) {
	server := s3test.Start(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	for allowed, done := int64(0), false; !done; allowed++ {
		folder := fmt.Sprint(server.Root, "/", allowed)
		monday.publish(t, folder)
		f, m := friday.stage(t, folder)
		var changes atomic.Int64
		server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			if (r.Method == http.MethodPut || r.Method == http.MethodDelete) && changes.Add(1) > allowed {
				s3test.Refuse(w, http.StatusServiceUnavailable, "SlowDown", "")
			} else {
				store.ServeHTTP(w, r)
			}
		})
		err := f.Commit(t.Context(), m)
		server.Intercept(nil)
		if done = err == nil; !done {
			wantKind(t, f.Close(t.Context(), err), fault.Temporary, "503")
		} else {
			must(t, f.Close(t.Context(), nil))
		}
		want := friday.name
		if _, decided := snapshot(t, folder)["_work/walkbeam/"+commitName]; visible(t, folder) == monday.name && !decided {
			want = monday.name
		}
		wantAfterRerun(t, folder, want)
	}
}

func TestCopiedOrMovedAtAnyStep(t *testing.T) {
	bucket := s3test.Start(t).Root
	for i, root := range []string{t.TempDir(), bucket} {
		for taken, all := 0, false; !all; taken++ {
			folder := storage.Join(root, "original")
			monday.publish(t, folder)
			all = friday.commitPartly(t, folder, taken)
			files := snapshot(t, folder)
			must(t, storage.RemoveAll(t.Context(), folder))
			for _, copied := range []string{t.TempDir(), fmt.Sprint(bucket, "/copy", i, taken)} {
				for name, content := range files {
					if name != "_work/walkbeam/lock" || content != "" { // An empty one would take a lease's time to expire.
						put(t, storage.Join(copied, name), content)
					}
				}
				wantAfterRerun(t, copied, friday.name)
				monday.publish(t, copied)
				wantAfterRerun(t, copied, monday.name)
			}
		}
	}
}

func TestCommitWhoseStagedFilesAreGone(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, root string) {
		for _, taken := range []int{0, 2} {
			folder := storage.Join(root, fmt.Sprint(taken))
			monday.publish(t, folder)
			friday.commitPartly(t, folder, taken)
			for name := range snapshot(t, folder) {
				if strings.Contains(name, "/counts/") {
					must(t, storage.Remove(t.Context(), storage.Join(folder, name)))
				}
			}
			if taken == 0 {
				wantAfterRerun(t, folder, monday.name)
			}
			friday.publish(t, folder)
			wantAfterRerun(t, folder, friday.name)
		}
	})
}

func TestDamagedCommitRecordIsDropped(t *testing.T) {
	folder := storage.Join(t.TempDir(), "out")
	monday.publish(t, folder)
	put(t, storage.Join(folder, "../precious"), "mine")
	put(t, storage.Join(folder, "_work/walkbeam/staged/r", stagedMarker), "")
	put(t, storage.Join(folder, "_work/walkbeam/staged/r", stagedManifest), "")
	put(t, storage.Join(folder, "_work/walkbeam/staged/r/f"), "junk")
	must(t, storage.WriteJSON(t.Context(), storage.Join(folder, "_work/walkbeam", commitName),
		commit{"r", []storage.Entry{{Path: "walks/../../precious", Bytes: 4}}, map[string]string{"walks/../../precious": "f"}}))
	if wantAfterRerun(t, folder, monday.name); snapshot(t, storage.Dir(folder))["precious"] != "mine" {
		t.Error("a file outside the output was replaced")
	}
}

func TestUsersFilesSurvive(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		theirs := []string{"notes.txt", "plots/a.png", "_work/mine", "embeddings.bak/a", "walks2"}
		for _, name := range theirs {
			put(t, storage.Join(folder, name), "mine")
		}
		monday.publish(t, folder)
		friday.publish(t, folder)
		all := snapshot(t, folder)
		for _, name := range theirs {
			if all[name] != "mine" {
				t.Errorf("%s is gone", name)
			}
		}
	})
}

func TestUsersFileInTheWayIsRefused(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, root string) {
		for i, name := range []string{"embeddings/mine.parquet", "walks/.hidden", "outliers/deep/er", SuccessName, ManifestName} {
			folder := storage.Join(root, fmt.Sprint(i))
			if strings.Contains(name, "/") {
				monday.publish(t, folder)
			}
			put(t, storage.Join(folder, name), `{"mine": true}`)
			before := snapshot(t, folder)
			_, err := Open(t.Context(), folder, "")
			if wantKind(t, err, fault.Exists, name); !maps.Equal(snapshot(t, folder), before) {
				t.Errorf("refusing %s changed the folder", name)
			}
		}

		folder, theirs := storage.Join(root, "late"), storage.Join(root, "late/embeddings/mine")
		monday.publish(t, folder)
		f, m := friday.stage(t, folder)
		put(t, theirs, "mine")
		wantKind(t, f.Close(t.Context(), f.Commit(t.Context(), m)), fault.Exists, theirs)
		must(t, storage.Move(t.Context(), theirs, storage.Join(root, "rescued")))
		wantAfterRerun(t, folder, monday.name)

		friday.commitPartly(t, folder, 1)
		put(t, theirs, "mine")
		_, err := Open(t.Context(), folder, "")
		wantKind(t, err, fault.Exists, theirs)
		must(t, storage.Move(t.Context(), theirs, storage.Join(root, "rescued")))
		wantAfterRerun(t, folder, friday.name)
	})
}

func TestLinkOrFileWhereAFolderBelongs(t *testing.T) {
	folder, elsewhere := t.TempDir(), t.TempDir()
	must(t, os.Symlink(elsewhere, storage.Join(folder, Embeddings)))
	_, err := Open(t.Context(), folder, "")
	wantKind(t, err, fault.Exists, Embeddings)
	put(t, storage.Join(elsewhere, "file"), "mine")
	_, err = Open(t.Context(), storage.Join(elsewhere, "file/out"), "")
	wantKind(t, err, fault.Exists, "is a file")
}

func TestDamagedOutputIsFinishedButNotIntact(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		monday.publish(t, folder)
		old, err := ReadManifest(t.Context(), folder)
		must(t, err)
		put(t, storage.Join(folder, old.Files[0].Path), "cut")
		f, m := monday.stage(t, folder)
		if !f.Finished || f.Intact {
			t.Errorf("finished: %t, intact: %t", f.Finished, f.Intact)
		}
		must(t, f.Close(t.Context(), f.Commit(t.Context(), m)))
		wantAfterRerun(t, folder, monday.name)
	})
}

func TestListedFilesStay(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, folder string) {
		monday.publish(t, folder)
		addition := edition{monday.name, []string{"neighbors/a.parquet"}}
		f, m := addition.stage(t, folder)
		kept := without(f.Old.Files, inTable(f.Old.Files, Walks))
		m.Files = kept
		must(t, f.Close(t.Context(), f.Commit(t.Context(), m)))
		if wantAfterRerun(t, folder, monday.name); len(without(kept, m.Files)) > 0 || len(inTable(m.Files, Neighbors)) != 1 {
			t.Errorf("the manifest lists %v", m.Files)
		}

		f, m = addition.stage(t, folder)
		m.Files = []storage.Entry{{Path: "embeddings/gone.parquet"}}
		wantKind(t, f.Close(t.Context(), f.Commit(t.Context(), m)), fault.Temporary, "nothing was published")
		wantAfterRerun(t, folder, monday.name)
	})
}

func TestWorkElsewhere(t *testing.T) {
	s3test.OnEach(t, func(t *testing.T, work string) {
		folder := storage.Join(t.TempDir(), "new/out")
		put(t, storage.Join(work, "theirs"), "mine")
		for _, killed := range []bool{true, false} {
			f, err := Open(t.Context(), folder, work)
			must(t, err)
			must(t, f.Reserve(1, 1))
			put(t, f.Work("shard"), "work")
			if files, err := storage.Match(t.Context(), []string{work}); len(files) != 1 || len(snapshot(t, work)) != 2 {
				t.Errorf("the work folder holds %v, and as input gives %v: %v", snapshot(t, work), files, err)
			}
			if killed {
				die(t, f)
			} else {
				must(t, f.Close(t.Context(), nil))
			}
		}
		if left := snapshot(t, work); len(left) != 1 {
			t.Errorf("the work folder holds %v", left)
		}
		_, err := Open(t.Context(), folder, storage.Join(folder, Walks, "tmp"))
		wantKind(t, err, fault.Usage, "tables")
	})
}

func TestFailedRunLeavesNoFolder(t *testing.T) {
	root := t.TempDir()
	f, err := Open(t.Context(), storage.Join(root, "new/out"), storage.Join(root, "new/work/here"))
	must(t, err)
	wantKind(t, f.Close(t.Context(), f.Reserve(1<<61, 1<<61)), fault.Temporary, "free")
	if _, err := os.Stat(storage.Join(root, "new")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
}

func shortenLease(t *testing.T) {
	old := leaseTime
	leaseTime = time.Second
	t.Cleanup(func() { leaseTime = old })
}

func TestOneOfManyRunsWins(t *testing.T) {
	shortenLease(t)
	s3test.OnEach(t, func(t *testing.T, folder string) {
		const runs = 6
		winners, losers := make(chan *Folder, runs), make(chan error, runs)
		enter := func() {
			if f, err := Open(t.Context(), folder, ""); err == nil {
				winners <- f
			} else {
				losers <- err
			}
		}
		for range runs {
			go enter()
		}
		winner := <-winners
		put(t, winner.Work("shard"), "work")
		go enter()
		for range runs {
			select {
			case err := <-losers:
				wantKind(t, err, fault.Temporary, "another run")
			case <-winners:
				t.Fatal("two runs hold the lock")
			}
		}
		if there, err := storage.Exists(t.Context(), winner.Work("shard")); !there {
			t.Errorf("a loser removed the winner's work: %v", err)
		}
		must(t, winner.Close(t.Context(), nil))
		wantAfterRerun(t, folder, "")
	})
}

func TestRunThatLostItsLockPublishesNothing(t *testing.T) {
	shortenLease(t)
	s3test.OnEach(t, func(t *testing.T, folder string) {
		loser, lost := monday.stage(t, folder)
		if l, ok := loser.lock.(*lease); ok {
			freeze(l)
		} else {
			must(t, os.Remove(loser.own("lock")))
		}
		winner, won := friday.stage(t, folder)
		put(t, loser.Staged(monday.files[0]), monday.name)
		wantKind(t, loser.Commit(t.Context(), lost), fault.Temporary, "lost its lock")
		wantKind(t, loser.Close(t.Context(), fault.NoInput.Errorf("a shard is missing")), fault.Temporary, "lost its lock")
		must(t, winner.Close(t.Context(), winner.Commit(t.Context(), won)))
		wantAfterRerun(t, folder, friday.name)
	})
}

func TestStepEndsWithTheLease(t *testing.T) {
	shortenLease(t)
	f, _ := monday.stage(t, s3test.Start(t).Root)
	freeze(f.lock.(*lease))
	err := f.lock.guard(t.Context(), func(ctx context.Context) error {
		<-ctx.Done()
		return context.Cause(ctx)
	})
	wantKind(t, err, fault.Temporary, "lost its lock")
}
