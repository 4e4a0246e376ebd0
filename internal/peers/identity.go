package peers

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
)

// SetKey derives from the replicas' shared secret the key pair that they all present and expect.
func (g *Group) SetKey(secret []byte) error {
	seed := sha256.Sum256(append([]byte("toolcat peers v1\x00"), secret...))
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	g.identity.Store(&tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key})
	return nil
}

// TLS returns the configuration of both ends of a hop.
func (g *Group) TLS() *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		ClientAuth:             tls.RequireAnyClientCert,
		InsecureSkipVerify:     true, //nolint:gosec // VerifyConnection pins the key; there is no chain or name to check.
		SessionTicketsDisabled: true,
		VerifyConnection:       g.verify,
		GetCertificate:         func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return g.certificate() },
		GetClientCertificate:   func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return g.certificate() },
	}
}

func (g *Group) certificate() (*tls.Certificate, error) {
	if identity := g.identity.Load(); identity != nil {
		return identity, nil
	}
	return nil, errors.New("the replicas' key has not been loaded")
}

func (g *Group) verify(state tls.ConnectionState) error {
	identity, err := g.certificate()
	if err != nil {
		return err
	}
	ours, _ := identity.PrivateKey.(ed25519.PrivateKey)
	if theirs, ok := state.PeerCertificates[0].PublicKey.(ed25519.PublicKey); !ok || !theirs.Equal(ours.Public()) {
		return errors.New("the peer does not hold the replicas' key")
	}
	return nil
}
