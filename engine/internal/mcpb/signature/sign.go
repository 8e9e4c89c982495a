package signature

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// Sign writes the bundle at path to dest, which may be the same, with a
// signature instead of any earlier one. It then verifies what it wrote.
func Sign(ctx context.Context, path, dest string, identity *Identity) (Verdict, error) {
	file, err := open(path)
	defer file.close()
	if err != nil {
		return Verdict{}, err
	}
	// The block's size is part of what is signed, so it is measured on a trial.
	// An ECDSA signature's length varies by a few bytes.
	const slack = 32
	now, comment := time.Now(), file.comment()
	trial, err := identity.signDigest(make([]byte, sha256.Size), now)
	if err != nil {
		return Verdict{}, err
	}
	size := frameSize + len(trial) + slack
	if len(comment)+size > maxComment {
		return Verdict{}, fmt.Errorf("the signature needs %d bytes, and a zip's comment holds %d; pass fewer certificates", size, maxComment-len(comment))
	}
	digest, err := file.digest(len(comment)+size, comment)
	if err != nil {
		return Verdict{}, err
	}
	signature, err := identity.signDigest(digest, now)
	if err != nil {
		return Verdict{}, err
	}
	if err := file.save(ctx, dest, slices.Concat(comment, frame(signature, size))); err != nil {
		return Verdict{}, err
	}
	verdict, err := Verify(dest, nil)
	if err == nil && verdict.Signer == nil {
		err = fmt.Errorf("%s does not verify after signing (%s); it may have changed meanwhile, so sign it again", dest, verdict.Reason)
	}
	return verdict, err
}
