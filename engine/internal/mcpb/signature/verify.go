package signature

import (
	"bytes"
	"crypto/x509"
	"errors"
	"time"

	"github.com/agentpack/rules_agentpack/engine/internal/files/zipwrite"
	"github.com/agentpack/rules_agentpack/engine/internal/format/tree"
)

// Status is the answer of Verify.
type Status string

// The first three mean that the content is what the signer signed.
const (
	Signed     Status = "signed"
	SelfSigned Status = "self-signed"
	Untrusted  Status = "untrusted"
	Tampered   Status = "tampered"
	Unsigned   Status = "unsigned"
)

// Verdict is the state of a bundle's signature.
type Verdict struct {
	Status Status  `json:"status"`
	Reason string  `json:"reason,omitempty"`
	Signer *Signer `json:"signer,omitempty"` // of an intact signature only
	// Loose means that the block is not declared as the zip's comment, for which
	// strict installers refuse the bundle.
	Loose bool `json:"loose,omitempty"`
}

// Signer is the certificate behind an intact signature.
type Signer struct {
	Subject     string    `json:"subject"`
	Issuer      string    `json:"issuer"`
	ValidFrom   time.Time `json:"valid_from"`
	ValidTo     time.Time `json:"valid_to"`
	Fingerprint string    `json:"fingerprint"`
	SignedAt    time.Time `json:"signed_at,omitzero"` // by the signer's own clock
}

func tampered(reason string) Verdict { return Verdict{Status: Tampered, Reason: reason} }

// Verify checks a bundle's last signature. With roots, only those are trusted;
// otherwise the system's are, and a self-signed certificate is reported as such.
func Verify(path string, roots []*x509.Certificate) (Verdict, error) {
	file, err := open(path)
	defer file.close()
	if errors.Is(err, zipwrite.ErrNotZip) && file.endsInBlock() {
		return tampered("the zip in front of the signature is damaged"), nil
	} else if err != nil {
		return Verdict{}, err
	}
	at := bytes.LastIndex(file.Trailer, []byte(blockStart))
	if at < 0 && !file.endsInBlock() {
		return Verdict{Status: Unsigned}, nil
	}
	signature, framed := []byte(nil), false
	if at >= 0 {
		signature, framed = unframe(file.Trailer[at:])
	}
	if !framed {
		return tampered("the signature block is damaged, or something follows it"), nil
	}
	said, err := readStatement(signature)
	if err != nil {
		return tampered(err.Error()), nil
	}
	if intact, err := file.covers(said.digest, at); err != nil || !intact {
		return tampered("the content was changed after it was signed"), err
	}
	verdict := said.trust(roots)
	verdict.Loose = file.CommentLength != len(file.Trailer)
	return verdict, nil
}

func (f *bundleFile) endsInBlock() bool {
	info, err := f.Stat()
	if err != nil {
		return false
	}
	last := make([]byte, len(blockEnd))
	_, err = f.ReadAt(last, info.Size()-int64(len(last)))
	return err == nil && string(last) == blockEnd
}

// covers reports whether digest is that of everything before the block at this place in the trailer.
func (f *bundleFile) covers(digest []byte, blockAt int) (bool, error) {
	lengths := []int{f.CommentLength}
	// Some signers declare the block as the comment only after hashing.
	if blockSize := len(f.Trailer) - blockAt; f.CommentLength >= blockSize {
		lengths = append(lengths, f.CommentLength-blockSize)
	}
	for _, length := range lengths {
		if actual, err := f.digest(length, f.Trailer[:blockAt]); err != nil || bytes.Equal(actual, digest) {
			return err == nil, err
		}
	}
	return false, nil
}

// trust judges the certificate as of now, since nothing vouches for the signing time.
func (s *statement) trust(roots []*x509.Certificate) Verdict {
	leaf := s.signer
	verdict := Verdict{Status: Signed, Signer: &Signer{
		Subject: leaf.Subject.String(), Issuer: leaf.Issuer.String(), ValidFrom: leaf.NotBefore, ValidTo: leaf.NotAfter,
		Fingerprint: tree.SumOf(leaf.Raw).String(), SignedAt: s.time,
	}}
	options := x509.VerifyOptions{Intermediates: poolOf(s.certificates), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning}}
	if roots != nil {
		options.Roots = poolOf(roots)
	}
	_, err := leaf.Verify(options)
	ownIssuer := bytes.Equal(leaf.RawIssuer, leaf.RawSubject) &&
		leaf.CheckSignature(leaf.SignatureAlgorithm, leaf.RawTBSCertificate, leaf.Signature) == nil
	switch now := time.Now(); {
	case err == nil:
	case ownIssuer && roots == nil && now.After(leaf.NotBefore) && now.Before(leaf.NotAfter):
		verdict.Status = SelfSigned
	default:
		verdict.Status, verdict.Reason = Untrusted, err.Error()
	}
	return verdict
}

func poolOf(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}
