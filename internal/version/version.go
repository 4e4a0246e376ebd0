// Package version names the running build.
package version

// Version is set by the linker for releases.
var Version = "dev"
