package signature

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"
)

// These are the parts of RFC 5652 that a detached signature needs. The PKCS #7
// libraries want the signed content in memory, which a bundle need not fit.

type contentInfo struct {
	Type    asn1.ObjectIdentifier
	Content signedData `asn1:"explicit,tag:0"`
}

type signedData struct {
	Version      int
	Digests      []pkix.AlgorithmIdentifier `asn1:"set"`
	Content      struct{ Type asn1.ObjectIdentifier }
	Certificates asn1.RawValue `asn1:"optional,tag:0"`
	Revocations  asn1.RawValue `asn1:"optional,tag:1"`
	Signers      []signerInfo  `asn1:"set"`
}

type signerInfo struct {
	Version     int
	Certificate struct {
		Issuer asn1.RawValue
		Serial *big.Int
	}
	Digest     pkix.AlgorithmIdentifier
	Attributes asn1.RawValue `asn1:"tag:0"`
	Algorithm  pkix.AlgorithmIdentifier
	Signature  []byte
}

type attribute struct {
	Type   asn1.ObjectIdentifier
	Values []asn1.RawValue `asn1:"set"`
}

var (
	oidData          = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 1}
	oidSignedData    = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 2}
	oidContentType   = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 3}
	oidMessageDigest = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 4}
	oidSigningTime   = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 5}
	oidSHA256        = asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 2, 1}
	oidRSA           = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 1}
	oidECDSASHA256   = asn1.ObjectIdentifier{1, 2, 840, 10045, 4, 3, 2}
)

// Attributes are signed as a SET and stored under the tag [0].
const (
	tagSet  = 0x31
	tagZero = 0xa0
)

func retag(encoded []byte, tag byte) []byte { return append([]byte{tag}, encoded[1:]...) }

// signDigest makes the signature of content that has this SHA-256.
func (id *Identity) signDigest(digest []byte, now time.Time) ([]byte, error) {
	var attributes []attribute
	for i, value := range []any{oidData, digest, now.UTC()} {
		encoded, err := asn1.Marshal(value)
		if err != nil {
			return nil, err
		}
		kind := []asn1.ObjectIdentifier{oidContentType, oidMessageDigest, oidSigningTime}[i]
		attributes = append(attributes, attribute{kind, []asn1.RawValue{{FullBytes: encoded}}})
	}
	signed, err := asn1.MarshalWithParams(attributes, "set")
	if err != nil {
		return nil, err
	}
	signer := signerInfo{
		Version:    1,
		Digest:     pkix.AlgorithmIdentifier{Algorithm: oidSHA256, Parameters: asn1.NullRawValue},
		Attributes: asn1.RawValue{FullBytes: retag(signed, tagZero)},
		Algorithm:  pkix.AlgorithmIdentifier{Algorithm: oidRSA, Parameters: asn1.NullRawValue},
	}
	if _, isEC := id.key.(*ecdsa.PrivateKey); isEC {
		signer.Algorithm = pkix.AlgorithmIdentifier{Algorithm: oidECDSASHA256}
	}
	signer.Certificate.Issuer.FullBytes, signer.Certificate.Serial = id.chain[0].RawIssuer, id.chain[0].SerialNumber
	sum := sha256.Sum256(signed)
	if signer.Signature, err = id.key.Sign(rand.Reader, sum[:], crypto.SHA256); err != nil {
		return nil, err
	}
	data := signedData{
		Version:      1,
		Digests:      []pkix.AlgorithmIdentifier{signer.Digest},
		Certificates: asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true},
		Signers:      []signerInfo{signer},
	}
	data.Content.Type = oidData
	for _, certificate := range id.chain {
		data.Certificates.Bytes = append(data.Certificates.Bytes, certificate.Raw...)
	}
	return asn1.Marshal(contentInfo{oidSignedData, data})
}

// statement is what a signature says, once it is known to come from its signer's key.
type statement struct {
	digest       []byte
	time         time.Time
	signer       *x509.Certificate
	certificates []*x509.Certificate
}

func readStatement(der []byte) (*statement, error) {
	var info contentInfo
	if rest, err := asn1.Unmarshal(der, &info); err != nil || len(rest) > 0 ||
		!info.Type.Equal(oidSignedData) || len(info.Content.Signers) != 1 {
		return nil, errors.New("the signature is not PKCS #7 with one signer")
	}
	signer := info.Content.Signers[0]
	if !signer.Digest.Algorithm.Equal(oidSHA256) {
		return nil, fmt.Errorf("the signature uses the digest %s, where bundles use SHA-256", signer.Digest.Algorithm)
	}
	certificates, err := x509.ParseCertificates(info.Content.Certificates.Bytes)
	at := slices.IndexFunc(certificates, func(c *x509.Certificate) bool {
		return c.SerialNumber.Cmp(signer.Certificate.Serial) == 0 && bytes.Equal(c.RawIssuer, signer.Certificate.Issuer.FullBytes)
	})
	if err != nil || at < 0 {
		return nil, errors.New("the signature lacks a readable certificate of its signer")
	}
	result := &statement{signer: certificates[at], certificates: certificates}
	algorithm := x509.ECDSAWithSHA256
	if _, isRSA := result.signer.PublicKey.(*rsa.PublicKey); isRSA {
		algorithm = x509.SHA256WithRSA
	}
	signed := retag(signer.Attributes.FullBytes, tagSet)
	if result.signer.CheckSignature(algorithm, signed, signer.Signature) != nil {
		return nil, errors.New("the signature was not made with its certificate's key")
	}
	var attributes []attribute
	_, err = asn1.UnmarshalWithParams(signed, &attributes, "set")
	for _, a := range attributes {
		switch {
		case err != nil || len(a.Values) != 1:
		case a.Type.Equal(oidMessageDigest):
			_, err = asn1.Unmarshal(a.Values[0].FullBytes, &result.digest)
		case a.Type.Equal(oidSigningTime):
			_, err = asn1.Unmarshal(a.Values[0].FullBytes, &result.time)
		}
	}
	if err != nil || result.digest == nil {
		return nil, errors.New("the signature names no digest")
	}
	return result, nil
}
