package egress

import "net/netip"

// class is the kind of network that an address belongs to. Its text reads "… is <class> address".
type class string

const (
	public    class = "a public"
	private   class = "a private"
	reserved  class = "a reserved"
	loopback  class = "a loopback"
	linkLocal class = "a link-local"
	multicast class = "a multicast"
	metadata  class = "a cloud metadata"
)

var (
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour     = netip.MustParsePrefix("2002::/16")
	globalUnicast = netip.MustParsePrefix("2000::/3")
	ipv4Loopback  = netip.MustParseAddr("127.0.0.1")

	loopbackRanges = prefixes("127.0.0.0/8", "::1/128")
	privateRanges  = prefixes("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
)

// specialRanges are what is not public. The first match decides.
var specialRanges = []struct {
	class  class
	ranges []netip.Prefix
}{
	{metadata, prefixes(
		"169.254.169.254/32", "169.254.170.2/32", "169.254.170.23/32", "100.100.100.200/32", "168.63.129.16/32",
		"192.0.0.192/32", "fd00:ec2::254/128", "fd00:ec2::23/128", "fd20:ce::254/128")},
	{loopback, loopbackRanges},
	{linkLocal, prefixes("169.254.0.0/16", "fe80::/10")},
	{multicast, prefixes("224.0.0.0/4", "255.255.255.255/32", "ff00::/8")},
	{private, privateRanges},
	{reserved, prefixes(
		"0.0.0.0/8", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15", "198.51.100.0/24",
		"203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "3fff::/20")},
}

func prefixes(cidrs ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(cidrs))
	for i, cidr := range cidrs {
		parsed[i] = netip.MustParsePrefix(cidr)
	}
	return parsed
}

// destination is where a connection to addr ends: the IPv4 address that an IPv6 one carries, and this
// host for an unspecified one.
func destination(addr netip.Addr) netip.Addr {
	addr = addr.Unmap()
	switch bytes := addr.As16(); {
	case nat64.Contains(addr):
		addr = netip.AddrFrom4([4]byte(bytes[12:]))
	case sixToFour.Contains(addr):
		addr = netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	switch addr {
	case netip.IPv4Unspecified():
		return ipv4Loopback
	case netip.IPv6Unspecified():
		return netip.IPv6Loopback()
	}
	return addr
}

func classify(addr netip.Addr) class {
	for _, special := range specialRanges {
		for _, prefix := range special.ranges {
			if prefix.Contains(addr) {
				return special.class
			}
		}
	}
	if addr.Is4() || globalUnicast.Contains(addr) {
		return public
	}
	return reserved
}
