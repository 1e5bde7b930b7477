package curvet_test

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"testing"
	"time"

	"curvet"
	pb "curvet/curvetv1"
)

func newSigner(t *testing.T, algorithm string) *curvet.Signer {
	if os.Getenv("CURVET_TEST_SERVER") == "" {
		t.Skip("./run test sdks starts a server for this")
	}
	conn := dial(t, curvet.Config{Server: os.Getenv("CURVET_TEST_SERVER")})
	keys, name := pb.NewKeyServiceClient(conn), t.Name()+algorithm
	must(keys.CreateKey(t.Context(), &pb.CreateKeyRequest{Name: name, Algorithm: algorithm}))
	signer := must(curvet.NewSigner(t.Context(), conn, name))
	must(keys.RotateKey(t.Context(), &pb.RotateKeyRequest{Name: name})) // It keeps to its version.
	return signer
}

func TestSignerIssuesACertificateAndServesTLS(t *testing.T) {
	for _, algorithm := range []string{"ed25519", "ecdsa-p256-sha256", "ecdsa-p384-sha384", "rsa-2048"} {
		signer := newSigner(t, algorithm)
		template := &x509.Certificate{DNSNames: []string{"a.example"}, NotAfter: time.Now().Add(time.Hour)}
		der := must(x509.CreateCertificate(rand.Reader, template, template, signer.Public(), signer))
		roots := x509.NewCertPool()
		roots.AddCert(must(x509.ParseCertificate(der)))

		near, far := net.Pipe()
		identity := tls.Certificate{Certificate: [][]byte{der}, PrivateKey: signer}
		go tls.Server(far, &tls.Config{Certificates: []tls.Certificate{identity}}).Handshake()
		expect(t, tls.Client(near, &tls.Config{RootCAs: roots, ServerName: "a.example"}).Handshake(), nil)
		near.Close()
	}
}

func TestSignerHonoursOrRefusesEachOption(t *testing.T) {
	signer, digest := newSigner(t, "rsa-2048"), sha512.Sum512(nil)
	for asked, made := range map[int]int{rsa.PSSSaltLengthAuto: 190, rsa.PSSSaltLengthEqualsHash: 64, 20: 20} {
		signature := must(signer.Sign(nil, digest[:], &rsa.PSSOptions{SaltLength: asked, Hash: crypto.SHA512}))
		public := signer.Public().(*rsa.PublicKey)
		expect(t, rsa.VerifyPSS(public, crypto.SHA512, digest[:], signature, &rsa.PSSOptions{SaltLength: made}), nil)
	}
	edwards := newSigner(t, "ed25519")
	for _, refused := range []struct {
		signer  crypto.Signer
		options crypto.SignerOpts
	}{{signer, crypto.SHA1}, {signer, nil}, {signer, crypto.SHA256}, {edwards, crypto.SHA512}, {edwards, &ed25519.Options{Context: "a"}}} {
		_, err := refused.signer.Sign(nil, digest[:], refused.options)
		expect(t, err != nil, true)
	}
}
