package storage

import "os"

// IsLocalFolder reports whether path is a folder on a disk. Only there can one exist with no file in it.
func IsLocalFolder(path string) bool {
	name, onDisk := Local(path)
	if !onDisk {
		return false
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
