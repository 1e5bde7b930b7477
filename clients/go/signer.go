package curvet

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"curvet/curvetv1"
)

// Signer is a [crypto.Signer] whose private key stays in the server. It keeps to the version that
// was current when it was made, so it matches its certificate after a rotation too. Goroutines may
// share it.
type Signer struct {
	client curvetv1.SigningServiceClient
	key    *curvetv1.Key
	public crypto.PublicKey
}

// NewSigner takes an RSA, P-256, P-384 or Ed25519 key. The token needs keys.read and keys.sign.
func NewSigner(ctx context.Context, conn grpc.ClientConnInterface, name string) (*Signer, error) {
	reply, err := curvetv1.NewKeyServiceClient(conn).GetKey(ctx, &curvetv1.GetKeyRequest{Name: name})
	if err != nil {
		return nil, err
	}
	key := reply.Key
	signer := &Signer{client: curvetv1.NewSigningServiceClient(conn), key: key}
	switch {
	case key.Algorithm == "ed25519":
		signer.public = ed25519.PublicKey(key.PublicKey)
	case strings.HasPrefix(key.Algorithm, "rsa-"), strings.HasPrefix(key.Algorithm, "ecdsa-p"):
		if signer.public, err = x509.ParsePKIXPublicKey(key.PublicKey); err != nil {
			return nil, fmt.Errorf("curvet: %w", err)
		}
	default:
		return nil, fmt.Errorf("curvet: Go has no public key type for %s", key.Algorithm)
	}
	return signer, nil
}

// Public gives an *rsa.PublicKey, an *ecdsa.PublicKey or an ed25519.PublicKey.
func (s *Signer) Public() crypto.PublicKey { return s.public }

// Sign is [Signer.SignContext] within the connection's Timeout. The server has its own randomness.
func (s *Signer) Sign(_ io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	return s.SignContext(context.Background(), digest, options)
}

var hashNames = map[crypto.Hash]string{crypto.SHA256: "sha256", crypto.SHA384: "sha384", crypto.SHA512: "sha512"}

// SignContext takes what the Sign method of the key's own type takes: the message for Ed25519, and
// otherwise a digest of SHA-256, SHA-384 or SHA-512.
func (s *Signer) SignContext(ctx context.Context, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	if options == nil {
		options = crypto.Hash(0)
	}
	request := &curvetv1.SignRequest{Key: s.key.Name, KeyVersion: s.key.Version}
	if s.key.Algorithm == "ed25519" {
		if variant, ok := options.(*ed25519.Options); options.HashFunc() != 0 || (ok && variant.Context != "") {
			return nil, errors.New("curvet: Ed25519ph and Ed25519ctx are not offered")
		}
		request.Input = &curvetv1.SignRequest_Message{Message: digest}
	} else {
		request.Input = &curvetv1.SignRequest_Digest{Digest: digest}
		if request.Hash = hashNames[options.HashFunc()]; request.Hash == "" {
			return nil, errors.New("curvet: the hash must be SHA-256, SHA-384 or SHA-512")
		}
	}
	if public, ok := s.public.(*rsa.PublicKey); ok {
		request.Padding = "pkcs1"
		if pss, ok := options.(*rsa.PSSOptions); ok {
			request.Padding = "pss"
			switch {
			case pss.SaltLength == rsa.PSSSaltLengthEqualsHash:
			case pss.SaltLength != rsa.PSSSaltLengthAuto:
				request.SaltLength = proto.Uint32(uint32(pss.SaltLength))
			case !strings.HasPrefix(s.key.Algorithm, "rsa-pss-"): // Those allow only the digest's length.
				request.SaltLength = proto.Uint32(uint32(public.Size() - len(digest) - 2))
			}
		}
	}
	reply, err := s.client.Sign(ctx, request)
	return reply.GetSignature(), err
}
