package cli

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/backend"
	"github.com/toolcat-dev/toolcat/internal/backend/credentials"
	"github.com/toolcat-dev/toolcat/internal/egress"
)

// serverFlags say how to reach an MCP server from this machine.
type serverFlags struct {
	headers []string
	caFile  string
	timeout time.Duration
	// secrets are the credentials that config has met, longest first.
	secrets []string
}

func (s *serverFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&s.headers, "header", "H", nil, `a header to send, as "Name: value"; it is never written to the output`)
	flags.StringVar(&s.caFile, "certificate-authority", "", "a file of PEM certificates to trust in place of the system's")
	flags.DurationVar(&s.timeout, "timeout", time.Minute, "the deadline of each request")
}

// secretName matches the names of headers and query parameters that carry credentials.
var secretName = regexp.MustCompile(`(?i)auth|key|token|secret|passw|credential|cookie|session|sig`)

// config turns a user and password in the address into a header. No error of its repeats a header or the address.
func (s *serverFlags) config(address string) (*backend.Config, error) {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New("the server's address must be a URL, such as https://mcp.example.com/mcp")
	}
	config := &backend.Config{Protocol: v1alpha1.ProtocolMCP, Timeout: s.timeout}
	headers := s.headers
	if target.User != nil {
		password, _ := target.User.Password()
		s.noteSecret(password)
		basic := base64.StdEncoding.EncodeToString([]byte(target.User.Username() + ":" + password))
		headers = append(slices.Clone(headers), "Authorization: Basic "+basic)
	}
	for i, header := range headers {
		name, value, _ := strings.Cut(header, ":")
		if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || value == "" {
			return nil, fmt.Errorf(`--header number %d is not of the form "Name: value"`, i+1)
		}
		config.Credentials.Headers = append(config.Credentials.Headers, credentials.Header{Name: http.CanonicalHeaderKey(name), Value: value, Secret: true})
		for word := range strings.FieldsSeq(value) {
			if secretName.MatchString(name) || len(word) >= 16 && strings.ContainsFunc(word, unicode.IsDigit) {
				_, afterName, _ := strings.Cut(word, "=")
				s.noteSecret(word)
				s.noteSecret(strings.TrimSuffix(afterName, ";"))
			}
		}
	}
	for name, values := range target.Query() {
		if secretName.MatchString(name) {
			s.noteSecret(values[0])
		}
	}
	if s.caFile != "" {
		bundle, err := os.ReadFile(s.caFile)
		if err != nil {
			return nil, err
		}
		config.Credentials.CABundle = string(bundle)
	}
	target.User, target.Fragment = nil, ""
	config.URL = target.String()
	return config, nil
}

// noteSecret passes over what ordinary text is full of, such as "Bearer" or a token that is just "test".
func (s *serverFlags) noteSecret(text string) {
	if len(text) >= 12 || len(text) >= 6 && strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		s.secrets = append(s.secrets, text)
		slices.SortFunc(s.secrets, func(a, b string) int { return len(b) - len(a) })
	}
}

// redact removes the credentials from text that the server had a hand in.
func (s *serverFlags) redact(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}

// open starts a conversation with the server, which end closes.
func (s *serverFlags) open(ctx context.Context, address string) (talk *backend.Conversation, end func(), err error) {
	config, err := s.config(address)
	if err != nil {
		return nil, nil, err
	}
	client := backend.New(config, egress.NewGuard(egress.AllowLocal()))
	if talk, err = client.Open(ctx); err != nil {
		client.Close()
		return nil, nil, err
	}
	return talk, func() {
		talk.Close()
		client.Close()
	}, nil
}
