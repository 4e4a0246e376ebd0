package pattern

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func match(t *testing.T, source, text string) (bool, error) {
	t.Helper()
	p, err := Parse(source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return p.Match(text, new(time.Minute))
}

var cases = []struct {
	source, text string
	want         bool
}{
	{`^a$`, "a\n", false}, {`^.$`, "\r", false}, {`^.$`, "\u2028", false}, {`^.$`, "😀", true},
	{`^\s$`, "\u00a0", true}, {`^\s$`, "\v", true}, {`^\s$`, "\u0085", false}, {`^[^\S]$`, "\ufeff", true},
	{`\d`, "٣", false}, {`\w`, "é", false}, {`a\b`, "aé", true}, {`a\B`, "ab", true},
	{`^[^]$`, "\n", true}, {`[]`, "a", false}, {`^[\w-.]+$`, "a-.", true}, {`^[[:a:]]$`, "a]", true}, {`[\b]`, "\b", true},
	{`^\ud83d\ude00$`, "😀", true}, {`^\u{1F600}$`, "😀", true}, {`^[^\ud800-\udfff]$`, "\ufffd", true}, {`^\cJ\x41\0$`, "\nA\x00", true},
	{`^\p{Letter}\P{L}\p{sc=Greek}$`, "é1π", true}, {`^a{,2}\/$`, "a{,2}/", true}, {`^a{2,1500}?$`, "aaa", true},
	{`^(?!\.)(?!.*\.\.).+@`, "a..b@c", false}, {`(?<=a)b`, "ab", true}, {`^(?<q>['"])(x)?\2\k<q>$`, `""`, true},
}

func TestBothEnginesFollowECMAScript(t *testing.T) {
	for _, c := range cases {
		for _, source := range []string{c.source, "(?=)" + c.source} {
			if got, err := match(t, source, c.text); got != c.want || err != nil {
				t.Errorf("%s on %q: got %t, %v", source, c.text, got, err)
			}
		}
	}
}

func TestOtherSyntaxIsRefused(t *testing.T) {
	for _, source := range []string{`(`, `)`, `[`, `a**`, `\`, `(?i)a`, `(?P<a>b)`, `\A`, `\1`, `\k<a>`, `[b-a]`, `a{2,1}`, `\p{Nothing}`, `\u12`, `^*`, strings.Repeat("(", 1e5)} {
		if _, err := Parse(source); err == nil {
			t.Errorf("%.20s was accepted", source)
		}
	}
}

func TestCostlyMatchesAreGivenUp(t *testing.T) {
	if got, err := match(t, `^(a+)+$`, strings.Repeat("a", 5000)+"!"); got || err != nil {
		t.Errorf("a pattern that needs no backtracking got %t, %v", got, err)
	}
	for source, length := range map[string]int{`^(?=a)(a|aa)+$`: 100, `(?=(a|b)*c)`: 4 << 20, `[ab]{1000}c`: 4 << 20} {
		p, _ := Parse(source)
		if _, err := p.Match(strings.Repeat("a", length)+"!", new(time.Millisecond)); !errors.Is(err, ErrTooCostly) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

// FuzzEnginesAgree forces the backtracking engine with an empty lookahead.
func FuzzEnginesAgree(f *testing.F) {
	for _, c := range cases {
		f.Add(c.source, c.text)
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := Parse(source)
		forced, errForced := Parse("(?=)(?:" + source + ")")
		if err != nil || errForced != nil {
			return
		}
		text = strings.ToValidUTF8(text, "")
		first, err := p.Match(text, new(time.Second))
		second, errForced := forced.Match(text, new(time.Second))
		if err = errors.Join(err, errForced); !errors.Is(err, ErrTooCostly) && (err != nil || first != second) {
			t.Errorf("%s on %q: %t and %t, %v", source, text, first, second, err)
		}
	})
}
