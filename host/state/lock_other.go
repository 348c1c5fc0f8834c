//go:build !windows && (!unix || aix || solaris)

package state

import (
	"errors"
	"os"
)

func tryLock(*os.File) error { return errors.New("files cannot be locked on this system") }
