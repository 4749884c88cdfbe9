// Package setting checks the settings that the trainers have in common.
package setting

import (
	"cmp"
	"fmt"

	"github.com/walkbeam/walkbeam/model/matrix"
)

// MaxEpochs is the most passes that any trainer makes.
const MaxEpochs = 1_000_000

// UpTo reports a setting that is not from 1 to most.
func UpTo(name string, value, most int) error {
	if value < 1 || value > most {
		return fmt.Errorf("%s must be from 1 to %d, not %d", name, most, value)
	}
	return nil
}

// UpToOrChosen is [UpTo] for a setting whose zero leaves the choice to the trainer.
func UpToOrChosen[N int | int64](name string, value, most N) error {
	if value < 0 || value > most {
		return fmt.Errorf("%s must be from 1 to %d, or 0 to choose, not %d", name, most, value)
	}
	return nil
}

// Common checks the three settings that every trainer has.
func Common(dim, epochs int, learningRate float64) error {
	err := cmp.Or(UpTo("dim", dim, matrix.MaxDim), UpToOrChosen("epochs", epochs, MaxEpochs))
	if err == nil && !(learningRate >= 1e-12 && learningRate <= 1e12) {
		return fmt.Errorf("learning rate must be from 1e-12 to 1e12, not %g", learningRate)
	}
	return err
}
