//go:build !unix

package backend

import "net"

// quietProbe cannot peek at a socket here, so no connection is trusted twice.
func quietProbe(net.Conn) func() bool {
	return func() bool { return false }
}
