package egress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

// fakeNetwork opens no socket. Its connections are pipes, to serve if that is set.
type fakeNetwork struct {
	hosts        map[string][]string
	silent, dead string
	serve        func(*http.Request) string

	mu      sync.Mutex
	dialled []string
}

func (n *fakeNetwork) LookupNetIP(_ context.Context, _, host string) (addrs []netip.Addr, _ error) {
	for _, text := range n.hosts[host] {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs, nil
}

func (n *fakeNetwork) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address)
	n.mu.Unlock()
	switch address {
	case n.silent:
		<-ctx.Done()
		return nil, ctx.Err()
	case n.dead:
		return nil, errors.New("connection refused")
	}
	ours, theirs := net.Pipe()
	if n.serve != nil {
		go func() {
			defer theirs.Close()
			if request, err := http.ReadRequest(bufio.NewReader(theirs)); err == nil {
				_, _ = io.WriteString(theirs, "HTTP/1.1 "+n.serve(request)+"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
			}
		}()
	}
	return ours, nil
}

func policyOf(t *testing.T, list string) (p Policy) {
	t.Helper()
	if err := p.Set(list); err != nil {
		t.Fatal(err)
	}
	return p
}

// reaches dials an address both by name and as a literal, which must agree.
func reaches(t *testing.T, policy Policy, purpose Purpose, addr string) bool {
	t.Helper()
	network := &fakeNetwork{hosts: map[string][]string{"host.test": {addr}}}
	guard := NewGuardOn(policy, network)
	_, byName := guard.Dial(t.Context(), purpose, "host.test:80")
	_, literal := guard.Dial(t.Context(), purpose, net.JoinHostPort(addr, "80"))
	switch {
	case byName == nil && literal == nil && len(network.dialled) == 2:
		return true
	case !errors.Is(byName, ErrRefused) || !errors.Is(literal, ErrRefused) || len(network.dialled) > 0:
		t.Errorf("%s: by name %v, as a literal %v, dialled %q", addr, byName, literal, network.dialled)
	case strings.Contains(byName.Error(), addr):
		t.Errorf("the refusal shows what the name resolves to: %v", byName)
	}
	return false
}

func TestKindsOfAddress(t *testing.T) {
	everything := policyOf(t, "0.0.0.0/0,::/0")
	for _, kind := range []struct {
		addrs                         string
		backend, service, local, wide bool
	}{
		{"93.184.216.34 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:93.184.216.34 64:ff9b::5db8:d822", true, true, true, true},
		{"10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::", false, true, true, true},
		{"240.0.0.1 198.18.0.1 0.1.2.3 2001::1 64:ff9b:1::a00:1 ::a00:1 fec0::1", false, true, false, true},
		{"127.0.0.1 127.9.9.9 ::1 0.0.0.0 :: ::ffff:127.0.0.1 ::ffff:0.0.0.0 64:ff9b::7f00:1 2002:7f00:1::", false, false, true, true},
		{"169.254.1.1 fe80::1 224.0.0.1 ff02::1 255.255.255.255", false, false, false, true},
		{"169.254.169.254 100.100.100.200 168.63.129.16 fd00:ec2::254 64:ff9b::a9fe:a9fe fe80::1%eth0 2606:4700::1%eth0", false, false, false, false},
	} {
		for addr := range strings.FieldsSeq(kind.addrs) {
			got := [...]bool{reaches(t, Policy{}, Backend, addr), reaches(t, Policy{}, Service, addr), reaches(t, AllowLocal(), Backend, addr), reaches(t, everything, Backend, addr)}
			if want := [...]bool{kind.backend, kind.service, kind.local, kind.wide}; got != want {
				t.Errorf("%s as a backend, as a Service, locally and with all opened: %v, want %v", addr, got, want)
			}
		}
	}
}

func TestWrappingAnAddressChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		a, b, c, d := []int{0, 10, 100, 127, 169, 172, 192, 93}[random.IntN(8)], random.IntN(256), random.IntN(256), random.IntN(256)
		plain, hex := fmt.Sprintf("%d.%d.%d.%d", a, b, c, d), fmt.Sprintf("%x:%x", a<<8|b, c<<8|d)
		for _, wrapped := range []string{"::ffff:" + hex, "64:ff9b::" + hex, "2002:" + hex + "::1"} {
			if reaches(t, Policy{}, Backend, wrapped) != reaches(t, Policy{}, Backend, plain) {
				t.Fatalf("%s and %s are judged differently", wrapped, plain)
			}
		}
	}
}

func TestOpenings(t *testing.T) {
	policy := policyOf(t, "10.1.2.3/16, issuer=10.9.0.5,169.254.169.254")
	if got, want := policy.String(), "10.1.0.0/16,issuer=10.9.0.5/32,169.254.169.254/32"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for addr, want := range map[string][]Purpose{
		"10.1.200.1": {Backend, Issuer, TokenEndpoint}, "169.254.169.254": {Backend, Issuer, TokenEndpoint}, "10.9.0.5": {Issuer}, "10.9.0.6": {},
	} {
		for _, purpose := range []Purpose{Backend, Issuer, TokenEndpoint} {
			if got := reaches(t, policy, purpose, addr); got != slices.Contains(want, purpose) {
				t.Errorf("%s for purpose %d: reached is %t", addr, purpose, got)
			}
		}
	}
	for _, bad := range []string{"host.test", "10.0.0.0/33", "backend=10.0.0.1", "fe80::1%eth0", "::ffff:10.0.0.1"} {
		if err := policy.Set(bad); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestDialPassesOverRefusedSilentAndDeadAddresses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := &fakeNetwork{
			hosts:  map[string][]string{"host.test": {"10.0.0.1", "2606:4700::1", "93.184.216.1", "93.184.216.2"}},
			silent: "[2606:4700::1]:443", dead: "93.184.216.1:443",
		}
		if _, err := NewGuardOn(Policy{}, network).Dial(t.Context(), Backend, "host.test:443"); err != nil {
			t.Fatal(err)
		}
		if want := []string{network.silent, network.dead, "93.184.216.2:443"}; !slices.Equal(network.dialled, want) {
			t.Errorf("dialled %q, want %q", network.dialled, want)
		}
	})
}

func TestClientFollowsOnlySameOriginRedirects(t *testing.T) {
	for answer, followed := range map[string]bool{
		"307 x\r\nLocation: /end":                        true,
		"308 x\r\nLocation: http://HOST.test:80/end":     true,
		"302 x\r\nLocation: /end":                        false,
		"307 x\r\nLocation: /again":                      false,
		"307 x\r\nLocation: //other.test/end":            false,
		"307 x\r\nLocation: http://host.test:81/end":     false,
		"307 x\r\nLocation: https://host.test/end":       false,
		"307 x\r\nLocation: http://user:x@host.test/end": false,
	} {
		public := []string{"93.184.216.34"}
		network := &fakeNetwork{hosts: map[string][]string{"host.test": public, "HOST.test": public, "other.test": public}}
		network.serve = func(r *http.Request) string {
			if r.URL.Path == "/end" {
				return "200 OK"
			}
			return answer
		}
		if _, err := NewGuardOn(Policy{}, network).Client(Backend, nil).Get("http://host.test/"); (err == nil) != followed {
			t.Errorf("%q: got %v", answer, err)
		}
	}
}

func TestPlainHTTPToAnIssuerNeedsAnOpenedAddress(t *testing.T) {
	network := &fakeNetwork{
		hosts: map[string][]string{"public.test": {"93.184.216.34"}, "inside.test": {"10.0.0.1"}},
		serve: func(*http.Request) string { return "200 OK" },
	}
	client := NewGuardOn(policyOf(t, "10.0.0.1"), network).Client(Issuer, nil)
	if _, err := client.Get("http://public.test/"); !errors.Is(err, ErrRefused) {
		t.Errorf("got %v, want a refusal", err)
	}
	if _, err := client.Get("http://inside.test/"); err != nil {
		t.Error(err)
	}
}

func TestCheckURL(t *testing.T) {
	for _, c := range []struct {
		url     string
		purpose Purpose
		want    string
	}{
		{"http://host.test/mcp?x=1", Backend, ""},
		{"https://1host.test:8443", Issuer, ""},
		{"http://host.test", TokenEndpoint, "use https"},
		{"http://LocalHost.:80", Backend, "loopback"},
		{"http://a.localhost", Backend, "loopback"},
		{"http://[::ffff:10.0.0.1]", Backend, "private"},
		{"http://[fe80::1%25eth0]", Service, "zone"},
		{"http://2130706433", Backend, "four decimal"},
		{"http://0x7f.1", Backend, "four decimal"},
		{"https://user:planted@host.test", Backend, "in a Secret"},
		{"https://host.test/%zz?key=planted", Backend, "not a URL"},
		{"https://host.test:65536", Backend, "port"},
		{"https:///path", Backend, "no host"},
		{"ftp://host.test", Backend, "https://"},
	} {
		err := Policy{}.CheckURL(c.url, c.purpose)
		if got := fmt.Sprint(err); (err == nil) != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, "planted") {
			t.Errorf("%s: got %v, want %q", c.url, err, c.want)
		}
	}
}
