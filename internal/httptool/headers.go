package httptool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/rawjson"
)

// These say who is calling, where a request goes, or how it is framed and traced.
var (
	protectedHeaders = []string{
		"authorization", "cookie", "x-real-ip", "true-client-ip", "remote-user",
		"host", "forwarded", "via", "x-original-url", "x-rewrite-url", "x-method-override",
		"connection", "keep-alive", "upgrade", "expect", "te", "trailer", "transfer-encoding",
		"content-length", "content-type", "content-encoding", "accept-encoding",
		"traceparent", "tracestate", "baggage",
	}
	protectedPrefixes = []string{"proxy", "x-forwarded", "x-http-method", "x-remote", "x-auth-request", "impersonate", "x-envoy", "mcp"}
)

// foldHeader spells alike the names that CGI and its heirs cannot tell apart.
func foldHeader(name string) string {
	return strings.ReplaceAll(strings.ToLower(name), "_", "-")
}

// ProtectedHeader reports whether a mapping may not set this header.
func ProtectedHeader(name string) bool {
	name = foldHeader(name)
	return slices.Contains(protectedHeaders, name) ||
		slices.ContainsFunc(protectedPrefixes, func(prefix string) bool { return strings.HasPrefix(name+"-", prefix+"-") })
}

func (c *compiler) checkHeader(field, name string) {
	if !httpguts.ValidHeaderFieldName(name) {
		c.fault(field, "%q is not a header's name; use letters, digits and hyphens", name)
	} else if ProtectedHeader(name) {
		c.findings = append(c.findings, contract.Finding{
			Reason: v1alpha1.ReasonHeaderProtected, Field: "spec.http." + field,
			Message: fmt.Sprintf("a tool may not set %s; credentials belong in the backend's credentials, "+
				"and the media type in body.contentType", name),
		})
	}
}

func headerValue(value rawjson.Value, style v1alpha1.HTTPStyle) (text string, send bool, err error) {
	if !value.Given() {
		return "", false, nil
	}
	if text, _, err = singleText(value, style); err != nil {
		return "", false, err
	}
	if !httpguts.ValidHeaderFieldValue(text) || strings.Trim(text, " \t") != text {
		return "", false, errors.New("goes in a header, so it cannot hold control characters, or begin or end with a space")
	}
	return text, true, nil
}
