package auth

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

// systemPrefix begins the names that only Kubernetes gives out.
const systemPrefix = "system:"

// Config is how one catalog authenticates. It is used by pointer, and never changed after its first use.
type Config struct {
	Namespace, Name string
	// ServiceAccountNamespaces is empty where no ServiceAccount is accepted.
	ServiceAccountNamespaces []string
	OIDC                     []v1alpha1.OIDCIssuer
	APIKeys                  []APIKey
	Anonymous                bool

	once  sync.Once
	index *index
}

// APIKey is the holder of one key.
type APIKey struct {
	User   string
	Groups []string
	Digest [32]byte
}

// index is what every request needs of a Config, worked out once.
type index struct {
	anonymous *Caller
	// keyHolders has nil for a key that several identities share.
	keyHolders map[[32]byte]*Caller
	// rules digests all that decides on a JWT, so that verdicts outlive a snapshot but not a change.
	rules [32]byte
}

func (c *Config) indexed() *index {
	c.once.Do(func() {
		c.index = &index{
			anonymous:  c.NewCaller(ProviderAnonymous, ""),
			keyHolders: make(map[[32]byte]*Caller, len(c.APIKeys)),
			rules:      Digest(fmt.Sprintf("%q %q %q", c.Audience(), c.ServiceAccountNamespaces, c.OIDC)),
		}
		for _, key := range c.APIKeys {
			holder := c.NewCaller(ProviderAPIKey, key.User)
			holder.Groups = key.Groups
			if other, taken := c.index.keyHolders[key.Digest]; taken &&
				(other == nil || other.User != key.User || !slices.Equal(other.Groups, key.Groups)) {
				holder = nil
			}
			c.index.keyHolders[key.Digest] = holder
		}
	})
	return c.index
}

// Audience is the audience that a ServiceAccount token needs for this catalog.
func (c *Config) Audience() string { return "toolcat/" + c.Namespace + "/" + c.Name }

// NewCaller returns this catalog's caller of a provider and subject, with the subject as its user.
func (c *Config) NewCaller(provider, subject string) *Caller {
	return &Caller{Key: c.Namespace + "/" + c.Name + "/" + provider + "/" + subject, Provider: provider, User: subject}
}

// KeyDigest returns the digest of the API key in a Secret's value, without the white space around it.
func KeyDigest(secret []byte) (digest [32]byte, err error) {
	key := SecretText(secret)
	switch {
	case key == "":
		return digest, errors.New("the key is empty")
	case len(key) > maxTokenBytes:
		return digest, fmt.Errorf("the key is longer than %d bytes", maxTokenBytes)
	case !IsToken(key):
		return digest, errors.New("the key cannot be sent as a bearer token: it holds white space or another character that is not visible ASCII")
	}
	return Digest(key), nil
}

// IsToken reports whether text can be sent as a bearer token: it is visible ASCII, and not empty.
func IsToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '!' || r > '~' })
}

// Digest stands for a token wherever one is remembered.
func Digest(token string) [32]byte {
	return sha256.Sum256(unsafe.Slice(unsafe.StringData(token), len(token))) // Only read; a copy would be a request's one allocation.
}

func isSystemName(name string) bool { return strings.HasPrefix(name, systemPrefix) }

// SecretText returns a Secret's value without what editors put around it: a byte order mark and white space.
func SecretText(value []byte) string {
	return strings.TrimSpace(strings.TrimPrefix(string(value), "\uFEFF"))
}
