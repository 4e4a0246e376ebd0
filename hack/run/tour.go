package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/toolcat-dev/toolcat/internal/localstack"
)

var callers = []string{"analyst", "operator"}

// printTour prints commands that work when pasted into any shell on this machine. It keeps the callers' tokens in dir.
func printTour(stack *localstack.Stack, dir string) error {
	for _, caller := range callers {
		token, err := stack.Kubectl("", "-n", "demo", "create", "token", caller, "--audience", "toolcat/demo/main", "--duration", "720h")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, caller+".token"), []byte(token), 0o600); err != nil {
			return err
		}
	}
	kubectl, err := filepath.Abs(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kubectl"))
	if err != nil {
		return err
	}
	curl := func(caller, method, params string, headers ...string) {
		const meta = `"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}`
		fmt.Printf("curl -s -w '\\n' %s/mcp/demo/main -H \"Authorization: Bearer $(cat %s)\" \\\n", stack.URL, quote(filepath.Join(dir, caller+".token")))
		headers = append([]string{"Content-Type: application/json", "MCP-Protocol-Version: 2026-07-28", "Mcp-Method: " + method}, headers...)
		fmt.Printf("  -H '%s' \\\n", strings.Join(headers, "' -H '"))
		fmt.Printf("  -d '{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": %q, \"params\": {%s,\n      %s}}'\n", method, params, meta)
	}

	fmt.Printf("\n# Ready. Logs and audit records (gateway.out) are in %s. Ctrl-C stops and removes everything.\n", dir)
	fmt.Printf("\n# What is served, and one tool that is rejected on purpose:\n%s --kubeconfig %s -n demo get toolcat\n", quote(kubectl), quote(stack.Kubeconfig))
	for _, caller := range callers {
		fmt.Printf("\n# Search as the %s. Only the operator finds the postmortem.\n", caller)
		curl(caller, "tools/call", `"name": "search_evidence", "arguments": {"query": "cache", "region": "eu-west"}`,
			"Mcp-Name: search_evidence", "Mcp-Param-Region: eu-west")
	}
	for _, caller := range callers {
		fmt.Printf("\n# Complete as the %s. Only the operator is offered production.\n", caller)
		curl(caller, "completion/complete", `"ref": {"type": "ref/prompt", "name": "deployment_review"}, "argument": {"name": "environment", "value": ""}`)
	}
	return nil
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
