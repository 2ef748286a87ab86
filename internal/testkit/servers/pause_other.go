//go:build !unix

package servers

import (
	"errors"
	"os"
)

// Pause is not possible on this system.
func Pause(*os.Process) error { return errors.ErrUnsupported }

// Resume is not possible on this system.
func Resume(*os.Process) error { return errors.ErrUnsupported }
