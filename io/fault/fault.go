// Package fault sorts errors by what the user should do about them.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// Kind is a class of error.
type Kind string

// The kinds.
const (
	Other     Kind = "other"
	Usage     Kind = "usage"     // The settings are wrong.
	BadData   Kind = "bad-data"  // The input cannot be read as asked.
	NoInput   Kind = "no-input"  // The input is missing or empty.
	Exists    Kind = "exists"    // The output holds something that must not be replaced.
	Temporary Kind = "temporary" // A retry may work.
	Denied    Kind = "denied"    // Access was refused.
	Quality   Kind = "quality"   // A score is below the least that was asked for.
)

type kindError struct {
	error
	kind Kind
}

func (e kindError) Unwrap() error { return e.error }

// Errorf is [fmt.Errorf] for an error of kind k.
func (k Kind) Errorf(format string, args ...any) error { return k.Wrap(fmt.Errorf(format, args...)) }

// Wrap gives err kind k, unless it is nil or already has a kind: a disk that fails while a file is
// parsed has not made the file bad.
func (k Kind) Wrap(err error) error {
	if err == nil || KindOf(err) != Other {
		return err
	}
	return kindError{err, k}
}

// KindOf returns the kind of err. It knows the operating system's errors too.
func KindOf(err error) Kind {
	if known, ok := errors.AsType[kindError](err); ok {
		return known.kind
	}
	if errors.Is(err, fs.ErrPermission) {
		return Denied
	}
	switch number, _ := errors.AsType[syscall.Errno](err); number {
	case syscall.EROFS:
		return Denied
	case syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EIO, syscall.ESTALE, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM:
		return Temporary
	default:
		return Other
	}
}
