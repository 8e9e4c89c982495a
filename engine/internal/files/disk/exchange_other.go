//go:build !linux && !darwin

package disk

import "errors"

func exchange(string, string) error { return errors.ErrUnsupported }

func renameToNew(string, string) error { return errors.ErrUnsupported }
