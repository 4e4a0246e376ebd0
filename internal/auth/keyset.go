package auth

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/time/rate"

	"github.com/toolcat-dev/toolcat/internal/flight"
)

const (
	// Keys in use are read again in the background after keysRecheckAfter. After keysTrustFor, checks wait for that.
	keysRecheckAfter = time.Minute
	keysTrustFor     = 5 * time.Minute
	// keysOutageGrace is how long keys serve while they cannot be read again.
	keysOutageGrace = time.Hour

	// However many tokens name unknown keys, a key set is read no more often than this.
	refetchInterval = 2 * time.Second
	refetchBurst    = 5

	// A tenant chooses the issuer, so the work and memory that its keys can cost are bounded.
	maxKeys       = 50
	maxKeyIDBytes = 256
	maxKeysTried  = 8
	maxRSABits    = 8192
)

// signatureCheck is what a key set can say of a token.
type signatureCheck int

const (
	signatureGood signatureCheck = iota
	signatureBad
	// keysUnreadable and keyUnconfirmed leave open whether the token is good: its key is not among those
	// known, and reading them again has failed, or must wait.
	keysUnreadable
	keyUnconfirmed
)

// keySet is the public keys of one issuer, followed through their rotation.
type keySet struct {
	fetch   func(context.Context) ([]byte, error)
	log     *slog.Logger
	now     func() time.Time
	budget  *rate.Limiter
	fetches flight.Group[struct{}, bool]
	state   atomic.Pointer[keyState]
}

type keyState struct {
	keys        []jose.JSONWebKey
	read, tried time.Time
	failed      bool
}

func newKeySet(fetch func(context.Context) ([]byte, error), log *slog.Logger, now func() time.Time) *keySet {
	s := &keySet{fetch: fetch, log: log, now: now, budget: rate.NewLimiter(rate.Every(refetchInterval), refetchBurst)}
	s.state.Store(&keyState{})
	return s
}

func (s *keySet) verify(ctx context.Context, token *jose.JSONWebSignature) signatureCheck {
	state := s.state.Load()
	outcome, age := state.verify(token), s.now().Sub(state.tried)
	if outcome == signatureGood && age < keysTrustFor {
		if age >= keysRecheckAfter {
			s.refresh(ctx)
		}
		return outcome
	}
	// Failing to wait is the same as not having been allowed to read.
	refreshed, _ := s.refresh(ctx).Wait(ctx)
	if latest := s.state.Load(); latest != state {
		state, outcome = latest, latest.verify(token)
	}
	switch {
	case outcome != keyUnconfirmed:
		return outcome
	case state.failed:
		return keysUnreadable
	case refreshed:
		return signatureBad
	}
	return keyUnconfirmed
}

// refresh reads the keys again if the budget allows it, and says whether it tried.
func (s *keySet) refresh(ctx context.Context) *flight.Call[bool] {
	return s.fetches.Start(struct{}{}, func() (bool, error) {
		if !s.budget.AllowN(s.now(), 1) {
			return false, nil
		}
		keys, err := s.read(ctx)
		now, previous := s.now(), s.state.Load()
		next := &keyState{keys: keys, read: now, tried: now, failed: err != nil}
		if err != nil {
			s.log.Warn("cannot read the keys that sign tokens", "error", err)
			if now.Sub(previous.read) < keysOutageGrace {
				next.keys, next.read = previous.keys, previous.read
			}
		}
		s.state.Store(next)
		return true, nil
	})
}

func (s *keySet) read(ctx context.Context) ([]jose.JSONWebKey, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	body, err := s.fetch(ctx)
	if err != nil {
		return nil, err
	}
	var document struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if json.Unmarshal(body, &document) != nil || document.Keys == nil {
		return nil, errors.New("the answer is no JSON Web Key Set")
	}
	var keys []jose.JSONWebKey
	for _, raw := range document.Keys {
		// RFC 7517 has readers pass over the keys that they cannot use.
		if key, ok := signingKey(raw); ok {
			keys = append(keys, key)
		}
	}
	if len(keys) > maxKeys {
		return nil, fmt.Errorf("the key set has %d signing keys, and at most %d are read", len(keys), maxKeys)
	}
	return keys, nil
}

func signingKey(raw json.RawMessage) (key jose.JSONWebKey, ok bool) {
	// Parsing a private key does arithmetic on numbers of the issuer's choosing.
	var private struct {
		D json.RawMessage `json:"d"`
	}
	if json.Unmarshal(raw, &private) != nil || private.D != nil || key.UnmarshalJSON(raw) != nil || len(key.KeyID) > maxKeyIDBytes {
		return key, false
	}
	if public, isRSA := key.Key.(*rsa.PublicKey); isRSA && public.N.BitLen() > maxRSABits {
		return key, false
	}
	return jose.JSONWebKey{Key: key.Key, KeyID: key.KeyID}, key.IsPublic() && (key.Use == "" || key.Use == "sig")
}

func (s *keyState) verify(token *jose.JSONWebSignature) signatureCheck {
	id := token.Signatures[0].Header.KeyID
	outcome, tried := keyUnconfirmed, 0
	for i := 0; i < len(s.keys) && tried < maxKeysTried; i++ {
		if key := &s.keys[i]; id == "" || key.KeyID == "" || key.KeyID == id {
			if _, err := token.Verify(key.Key); err == nil {
				return signatureGood
			}
			outcome = signatureBad
			tried++
		}
	}
	return outcome
}
