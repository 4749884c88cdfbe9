package output

import (
	"errors"
	"os"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"github.com/walkbeam/walkbeam/io/fault"
)

// lock locks the folder itself. The system releases it when the process dies, so none goes stale.
func lock(path string) (unlock func() error, err error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return nil, errors.Join(fault.Temporary.Errorf("another run is writing %s", path), folder.Close())
	} else if err != nil {
		return nil, errors.Join(&os.PathError{Op: "lock", Path: path, Err: err}, folder.Close())
	}
	return folder.Close, nil
}

// sync waits until a file, or a folder's list of names, is on the disk.
func sync(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Reserve checks that there is room for about so many bytes of work files and of tables.
func (f *Folder) Reserve(work, tables uint64) error {
	var workDisk, tableDisk unix.Stat_t
	if err := errors.Join(unix.Stat(f.work, &workDisk), unix.Stat(f.path, &tableDisk)); err != nil {
		return err
	}
	if workDisk.Dev == tableDisk.Dev {
		return checkRoom(f.path, work+tables)
	}
	return errors.Join(checkRoom(f.work, work), checkRoom(f.path, tables))
}

func checkRoom(path string, needed uint64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(path, &disk); err != nil {
		return &os.PathError{Op: "statfs", Path: path, Err: err}
	}
	if free := disk.Bavail * uint64(disk.Bsize); disk.Blocks > 0 && free < needed {
		return fault.Temporary.Errorf("%s has %s free, and this run needs about %s there", path, humanize.IBytes(free), humanize.IBytes(needed))
	}
	return nil
}
