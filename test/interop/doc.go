// Package interop tests the gateway with real clients, servers and identity providers.
// The tests that need Node carry the tag interop; `make conformance` runs them.
package interop
