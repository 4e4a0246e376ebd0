// Package egress guards every connection to an address that a tenant can write.
package egress

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Purpose is what a connection is for.
type Purpose int

// The purposes of connections.
const (
	// Backend is a backend named by URL.
	Backend Purpose = iota
	// Service is a backend named by Service, which may have any address that a cluster gives out.
	Service
	// Issuer is an OIDC issuer's discovery document or keys.
	Issuer
	// TokenEndpoint is where a backend's OAuth token is got.
	TokenEndpoint
)

// needsTLS reports whether plain HTTP is kept to addresses that the administrator has opened.
func (p Purpose) needsTLS() bool { return p == Issuer || p == TokenEndpoint }

// ErrRefused is wrapped by every refusal of an address.
var ErrRefused = errors.New("egress refused")

const issuerOnlyMark = "issuer="

// Policy says which addresses may be reached. The zero value allows public ones only.
// A *Policy is the value of the flag --allow-egress.
type Policy struct {
	openings []opening
}

type opening struct {
	prefix     netip.Prefix
	issuerOnly bool
}

// AllowLocal also allows loopback and private ranges, for commands that run on the user's own machine.
func AllowLocal() Policy {
	var p Policy
	for _, prefix := range slices.Concat(loopbackRanges, privateRanges) {
		p.openings = append(p.openings, opening{prefix: prefix})
	}
	return p
}

// Set adds CIDRs or addresses, separated by commas. One that begins with "issuer=" is opened for issuers alone.
func (p *Policy) Set(list string) error {
	openings := slices.Clone(p.openings)
	for entry := range strings.SplitSeq(list, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		text, issuerOnly := strings.CutPrefix(entry, issuerOnlyMark)
		prefix, err := netip.ParsePrefix(text)
		if addr, addrErr := netip.ParseAddr(text); addrErr == nil && addr.Zone() == "" {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return fmt.Errorf("%q is neither an IP address nor a CIDR, such as 10.0.0.0/8 or issuer=10.1.2.3", entry)
		}
		if prefix.Addr().Is4In6() {
			return fmt.Errorf("%q is an IPv4-mapped address: write it as IPv4", entry)
		}
		openings = append(openings, opening{prefix.Masked(), issuerOnly})
	}
	p.openings = openings
	return nil
}

// String is the policy as Set reads it.
func (p Policy) String() string {
	entries := make([]string, len(p.openings))
	for i, o := range p.openings {
		entries[i] = o.prefix.String()
		if o.issuerOnly {
			entries[i] = issuerOnlyMark + entries[i]
		}
	}
	return strings.Join(entries, ",")
}

// Type names the flag's value in help texts.
func (Policy) Type() string { return "cidrs" }

func (o opening) serves(purpose Purpose) bool { return !o.issuerOnly || purpose == Issuer }

// route is what is known of a connection besides its address.
type route struct {
	purpose Purpose
	// cleartext is plain HTTP for a purpose that needs TLS.
	cleartext bool
}

// judge never names addr, which for a host name would show tenants what the cluster's DNS holds.
func (p Policy) judge(host string, addr netip.Addr, r route) error {
	if addr.Zone() != "" {
		return fmt.Errorf("%w: %s is an address with a zone", ErrRefused, host)
	}
	addr = destination(addr)
	kind := classify(addr)
	for _, o := range p.openings {
		// A wide range is opened for its servers, not for the node's cloud credentials.
		if o.serves(r.purpose) && o.prefix.Contains(addr) && (kind != metadata || o.prefix.IsSingleIP()) {
			return nil
		}
	}
	switch {
	case kind == public && r.cleartext:
		return cleartextRefusal(host)
	case kind == public, r.purpose == Service && (kind == private || kind == reserved):
		return nil
	}
	return fmt.Errorf("%w: %s is %s address, which the administrator has not opened with --allow-egress", ErrRefused, host, kind)
}

func cleartextRefusal(host string) error {
	return fmt.Errorf("%w: use https for %s; plain http is only for addresses that the administrator has opened with --allow-egress", ErrRefused, host)
}

// endsInNumber matches hosts such as 2130706433 and 0x7f.1, which some resolvers read as IPv4 addresses.
var endsInNumber = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)

// CheckURL reports what is wrong with a URL, as far as can be told without DNS. The error never quotes
// more of the URL than its host. It wraps ErrRefused where the URL is sound and the policy forbids it.
func (p Policy) CheckURL(raw string, purpose Purpose) error {
	u, err := url.Parse(raw)
	if err != nil {
		return fmt.Errorf("not a URL: %w", errors.Unwrap(err))
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	port, err := strconv.ParseUint(portOf(u), 10, 16)
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return errors.New("the URL must begin with https:// or http://")
	case host == "":
		return errors.New("the URL has no host")
	case u.User != nil:
		return errors.New("the URL holds a user name or password: keep credentials in a Secret")
	case err != nil || port == 0:
		return errors.New("the URL's port must be from 1 to 65535")
	}
	return p.checkHost(host, route{purpose, purpose.needsTLS() && u.Scheme == "http"})
}

func (p Policy) checkHost(host string, r route) error {
	if addr, err := netip.ParseAddr(host); err == nil {
		return p.judge(host, addr, r)
	}
	switch {
	case endsInNumber.MatchString(host):
		return fmt.Errorf("%s is no host name: write an IPv4 address as four decimal numbers", host)
	case host == "localhost" || strings.HasSuffix(host, ".localhost"):
		if p.judge(host, netip.IPv6Loopback(), r) != nil {
			return p.judge(host, ipv4Loopback, r)
		}
	case r.cleartext && !slices.ContainsFunc(p.openings, func(o opening) bool { return o.serves(r.purpose) }):
		return cleartextRefusal(host)
	}
	return nil
}
