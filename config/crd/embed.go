// Package crd embeds the generated CustomResourceDefinitions, so that the binary can judge manifests offline.
package crd

import "embed"

// Files holds bases/<group>_<plural>.yaml for each kind.
//
//go:embed bases/*.yaml
var Files embed.FS
