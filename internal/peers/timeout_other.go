//go:build !linux

package peers

import "syscall"

// giveUpOnSilence is for replicas in a cluster, which run on Linux.
var giveUpOnSilence func(network, address string, conn syscall.RawConn) error
