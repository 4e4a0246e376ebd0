package peers

import (
	"cmp"
	"syscall"

	"golang.org/x/sys/unix"
)

// giveUpOnSilence fails a connection whose node has vanished within seconds. TCP alone takes a quarter of an hour.
func giveUpOnSilence(_, _ string, conn syscall.RawConn) (err error) {
	const milliseconds = 20_000
	controlErr := conn.Control(func(descriptor uintptr) {
		err = unix.SetsockoptInt(int(descriptor), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, milliseconds)
	})
	return cmp.Or(controlErr, err)
}
