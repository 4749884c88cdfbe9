package output

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// fileLock locks a folder on a disk. The system releases it when the process dies, so none goes
// stale. It is on a file, because NFS shares no locks on folders between machines.
type fileLock struct {
	folder string
	file   *os.File
}

func (f *Folder) lockFile() (*fileLock, error) {
	l := &fileLock{folder: f.path}
	err := fs.ErrNotExist
	for attempt := 0; attempt < 3 && errors.Is(err, fs.ErrNotExist); attempt++ { // A run that ends removes the folder.
		if err = f.makeFolder(f.own("")); err == nil {
			l.file, err = os.OpenFile(f.own("lock"), os.O_RDWR|os.O_CREATE, 0o666)
		}
	}
	if err != nil {
		return nil, err
	}
	switch err := unix.Flock(int(l.file.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK), err == nil && !l.isHeld():
		return nil, errors.Join(errBusy(f.path), l.file.Close())
	case err != nil:
		return nil, errors.Join(&fs.PathError{Op: "lock", Path: l.file.Name(), Err: err}, l.file.Close())
	}
	return l, nil
}

// isHeld reports whether the locked file is still the one that other runs would open.
func (l *fileLock) isHeld() bool {
	locked, unreadable := l.file.Stat()
	named, gone := os.Stat(l.file.Name())
	return unreadable == nil && gone == nil && os.SameFile(locked, named)
}

func (l *fileLock) guard(ctx context.Context, work step) error {
	if !l.isHeld() {
		return errLost(l.folder)
	}
	return work(ctx)
}

func (l *fileLock) release(context.Context) (err error) {
	if l.isHeld() {
		err = os.Remove(l.file.Name())
	}
	return errors.Join(err, l.file.Close())
}
