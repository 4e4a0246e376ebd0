//go:build !linux

package manifest

// openForWriting cannot tell on this system.
func openForWriting(string) bool { return false }
