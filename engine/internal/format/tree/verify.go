package tree

import (
	"crypto/sha256"
	"io"
)

// CopyAndSum streams the content to w, and returns the SHA-256 of what was copied.
// Unlike Sum, it takes nobody's word for that.
func (s Source) CopyAndSum(w io.Writer) (Sum, error) {
	hash := sha256.New()
	err := s.Copy(io.MultiWriter(hash, w))
	return Sum(hash.Sum(nil)), err
}

// Verified is the same content, but reading it to its end fails with mismatch
// unless it has this SHA-256. The check costs no second read.
func (s Source) Verified(want Sum, mismatch error) Source {
	return Stream(func(w io.Writer) error {
		sum, err := s.CopyAndSum(w)
		if err == nil && sum != want {
			return mismatch
		}
		return err
	})
}
