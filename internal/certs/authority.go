package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// clockSkew is how far certificates are backdated, for an API server whose clock is behind.
const clockSkew = time.Hour

// newAuthority returns the data of a Secret that holds a new CA.
func newAuthority(lifetime time.Duration) (map[string][]byte, error) {
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "toolcat webhook CA " + rand.Text()[:8]},
		NotAfter:              time.Now().Add(lifetime),
		KeyUsage:              x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
		MaxPathLenZero:        true,
	}
	authority, err := issue(template, nil)
	if err != nil {
		return nil, err
	}
	certificate, err := cert.EncodeCertificates(authority.Leaf)
	if err != nil {
		return nil, err
	}
	key, err := keyutil.MarshalPrivateKeyToPEM(authority.PrivateKey)
	return map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}, err
}

// readAuthority returns the CA in a Secret's data, or nil when there is none that can sign for longer than margin.
func readAuthority(data map[string][]byte, margin time.Duration) *tls.Certificate {
	authority, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil || !authority.Leaf.IsCA || time.Until(authority.Leaf.NotAfter) < margin {
		return nil
	}
	return &authority
}

// newLeaf returns a server certificate for hosts that lasts as long as its CA.
func newLeaf(authority *tls.Certificate, hosts []string) (*tls.Certificate, error) {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "toolcat webhook"},
		NotAfter:    authority.Leaf.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return issue(template, authority)
}

// issue certifies a new key. With no authority the certificate signs itself.
func issue(template *x509.Certificate, authority *tls.Certificate) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if authority == nil {
		authority = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore = time.Now().Add(-clockSkew)
	der, err := x509.CreateCertificate(rand.Reader, template, authority.Leaf, key.Public(), authority.PrivateKey)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
