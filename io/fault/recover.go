package fault

import "fmt"

// Recover returns the error of decode, or its panic as an error. Libraries that trust a file may
// panic on a damaged one.
func Recover(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return decode()
}
