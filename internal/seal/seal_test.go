package seal

import "testing"

func TestSealedTextOpensOnlyAsItWasSealed(t *testing.T) {
	withKey := func(secret string) *Sealer {
		sealer, err := New([]byte(secret))
		if err != nil {
			t.Fatal(err)
		}
		return sealer
	}
	text := withKey("key").Seal("session", "ana", []byte("state"))
	if plain, ok := withKey("key").Open("session", "ana", text); !ok || string(plain) != "state" {
		t.Fatalf("another replica read %q, %v", plain, ok)
	}
	for name, attempt := range map[string][4]string{
		"key":     {"other", "session", "ana", text},
		"purpose": {"key", "confirm", "ana", text},
		"binding": {"key", "session", "bo", text},
		"cut":     {"key", "session", "ana", text[:len(text)-4]},
		"empty":   {"key", "session", "ana", ""},
	} {
		if _, ok := withKey(attempt[0]).Open(attempt[1], attempt[2], attempt[3]); ok {
			t.Errorf("%s: opened", name)
		}
	}
}
