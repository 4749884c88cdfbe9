package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/walkbeam/walkbeam/internal/parallel"
	"github.com/walkbeam/walkbeam/io/fault"
	"github.com/walkbeam/walkbeam/io/storage"
)

// makeFolder makes a folder if its path is on a disk, and notes which of its parents are new.
func (f *Folder) makeFolder(path string) error {
	if _, onDisk := storage.Local(path); !onDisk {
		return nil
	}
	for each := path; ; each = filepath.Dir(each) {
		info, err := os.Stat(each)
		if err == nil && !info.IsDir() {
			return fault.Exists.Errorf("%s is a file, and a folder is needed there", each)
		}
		if err == nil || each == filepath.Dir(each) {
			break
		}
		f.created = append(f.created, each)
	}
	return os.MkdirAll(path, 0o777)
}

// removeEmptyFolders removes those that this run made, or that an earlier one made for its work.
func (f *Folder) removeEmptyFolders() {
	paths := append([]string{storage.Join(f.workRoot, shardsName), f.workRoot, f.own("staged"), f.own(""), f.in(workName)}, f.created...)
	slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) }) // Children first.
	for _, path := range paths {
		if _, onDisk := storage.Local(path); onDisk {
			_ = unix.Rmdir(path)
		}
	}
}

// prepareFolders gives the staged files their final names, so that a table can be swapped as one
// folder, and checks that the swap will be allowed.
func (f *Folder) prepareFolders(c *commit) error {
	for name, staged := range c.Staged {
		if err := os.Rename(f.Staged(staged), f.Staged(name)); err != nil {
			return err
		}
		c.Staged[name] = name
	}
	for _, name := range append([]string{"."}, tables...) {
		if err := unix.Access(f.in(name), unix.W_OK); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return &fs.PathError{Op: "replace", Path: f.in(name), Err: err}
		}
	}
	return nil
}

// flushStaged waits until all that is staged would survive a power cut.
func (f *Folder) flushStaged(ctx context.Context) error {
	if !f.onDisk {
		return nil
	}
	var paths []string
	for above := f.Staged(""); above != f.path; {
		above = filepath.Dir(above)
		paths = append(paths, above)
	}
	err := filepath.WalkDir(f.Staged(""), func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	if err != nil {
		return err
	}
	return parallel.Requests(ctx, len(paths), func(i int) error { return flush(paths[i]) })
}

// flush waits until a file, or a folder's list of names, is on the disk. Some network file systems
// cannot do that for a folder.
func flush(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = f.Sync(); errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, f.Close())
}

// swapFolder puts a staged table in place of the old one. Either may be absent.
func (f *Folder) swapFolder(run, table string) error {
	staged, live := f.staged(run, table), f.in(table)
	if exchange(staged, live) != nil { // One is absent, or the file system cannot do it.
		for _, move := range [][2]string{{live, f.staged(run, "old-"+table)}, {staged, live}} {
			if err := os.Rename(move[0], move[1]); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return flush(f.path)
}

// Reserve checks that there is room for about so many bytes of work files and of tables. An object
// store has room for any number.
func (f *Folder) Reserve(work, tables uint64) error {
	work -= min(work, f.keptBytes)
	_, workOnDisk := storage.Local(f.workRoot)
	var workDisk, tableDisk unix.Stat_t
	if f.onDisk && workOnDisk && unix.Stat(f.workRoot, &workDisk) == nil && unix.Stat(f.path, &tableDisk) == nil && workDisk.Dev == tableDisk.Dev {
		return checkRoom(f.path, work+tables)
	}
	return errors.Join(checkRoom(f.workRoot, work), checkRoom(f.path, tables))
}

func checkRoom(path string, needed uint64) error {
	if _, onDisk := storage.Local(path); !onDisk {
		return nil
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(path, &disk); err != nil {
		return &os.PathError{Op: "statfs", Path: path, Err: err}
	}
	if free := disk.Bavail * uint64(disk.Bsize); disk.Blocks > 0 && free < needed {
		return fault.Temporary.Errorf("%s has %s free, and this run needs about %s there", path, humanize.IBytes(free), humanize.IBytes(needed))
	}
	return nil
}
