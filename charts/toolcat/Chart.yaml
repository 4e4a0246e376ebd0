apiVersion: v2
name: toolcat
description: Serves reviewed MCP tool catalogs from Kubernetes manifests.
type: application
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.30.0-0"
keywords: [mcp, gateway, operator]
