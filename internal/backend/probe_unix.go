//go:build unix

package backend

import (
	"errors"
	"net"
	"syscall"
)

// quietProbe peeks at a socket without waiting, to find one that the backend closed while it was idle.
func quietProbe(socket net.Conn) func() bool {
	withDescriptor, ok := socket.(syscall.Conn)
	if !ok {
		return func() bool { return false }
	}
	raw, err := withDescriptor.SyscallConn()
	var quiet bool
	var first [1]byte
	peek := func(descriptor uintptr) {
		_, _, err := syscall.Recvfrom(int(descriptor), first[:], syscall.MSG_PEEK)
		quiet = errors.Is(err, syscall.EAGAIN)
	}
	return func() bool { return err == nil && raw.Control(peek) == nil && quiet }
}
