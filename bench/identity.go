package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"net"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const audience = "https://mcp.example.com/bench"

// identity is one key, which signs both a certificate for loopback and an OIDC token.
type identity struct {
	certificate, key []byte
	token            string
	// documents are what the issuer publishes, by path.
	documents map[string][]byte
}

func newIdentity(issuer string) (*identity, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	expiry := time.Now().Add(24 * time.Hour)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: expiry, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: jose.JSONWebKey{Key: key, KeyID: "1"}}, nil)
	if err != nil {
		return nil, err
	}
	token, err := jwt.Signed(signer).
		Claims(jwt.Claims{Issuer: issuer, Subject: "agent", Audience: jwt.Audience{audience}, Expiry: jwt.NewNumericDate(expiry)}).
		Claims(map[string]any{"groups": []string{"agents", "team-0"}}).Serialize()
	if err != nil {
		return nil, err
	}
	keys, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key.Public(), KeyID: "1", Algorithm: "RS256", Use: "sig"}}})
	return &identity{
		certificate: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		key:         pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
		token:       token,
		documents: map[string][]byte{
			"/keys":                             keys,
			"/.well-known/openid-configuration": []byte(`{"issuer":"` + issuer + `","jwks_uri":"` + issuer + `/keys","id_token_signing_alg_values_supported":["RS256"]}`),
		},
	}, err
}
