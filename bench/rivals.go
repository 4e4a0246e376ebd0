package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

var rivals = map[string]func(backend *url.URL, pooled *http.Transport) (http.Handler, error){
	"proxy":  reverseProxy,
	"mcp-go": mcpGoGateway,
}

// serveRival takes toolcat's own flags for its port and its certificate.
func serveRival(name string, args []string) error {
	flags := flag.NewFlagSet(name, flag.ExitOnError)
	listen, backend := flags.String("listen", "", ""), flags.String("backend", "", "")
	certFile, keyFile := flags.String("tls-cert-file", "", ""), flags.String("tls-key-file", "", "")
	if err := flags.Parse(args); err != nil {
		return err
	}
	target, err := url.Parse(*backend)
	if err != nil {
		return err
	}
	pooled := &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}
	if *certFile != "" {
		pem, err := os.ReadFile(*certFile)
		if err != nil {
			return err
		}
		pooled.TLSClientConfig = trusting(pem)
	}
	handler, err := rivals[name](target, pooled)
	if err != nil {
		return err
	}
	front := &http.Server{Addr: *listen, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	if *certFile != "" {
		return front.ListenAndServeTLS(*certFile, *keyFile)
	}
	return front.ListenAndServe()
}

func trusting(pem []byte) *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}
}

type copyBuffers struct{ sync.Pool }

const copyBufferSize = 32 << 10

func (p *copyBuffers) Get() []byte {
	if buffer, ok := p.Pool.Get().(*[copyBufferSize]byte); ok {
		return buffer[:]
	}
	return make([]byte, copyBufferSize)
}

func (p *copyBuffers) Put(buffer []byte) { p.Pool.Put((*[copyBufferSize]byte)(buffer)) }

// reverseProxy pools its connections and its buffers, and parses nothing.
func reverseProxy(backend *url.URL, pooled *http.Transport) (http.Handler, error) {
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(backend) }, Transport: pooled, BufferPool: &copyBuffers{}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Else a quick answer closes the request's body under the transport, which then drops the connection.
		_ = http.NewResponseController(w).EnableFullDuplex()
		proxy.ServeHTTP(w, r)
	}), nil
}

// mcpGoGateway joins mcp-go's server to its client, with the library's own validation both ways.
func mcpGoGateway(backend *url.URL, pooled *http.Transport) (http.Handler, error) {
	upstream, err := client.NewStreamableHttpClient(backend.String()+"/json", transport.WithHTTPBasicClient(&http.Client{Transport: pooled}))
	if err != nil {
		return nil, err
	}
	if _, err := upstream.Initialize(context.Background(), mcp.InitializeRequest{}); err != nil {
		return nil, err
	}
	gateway := server.NewMCPServer("rival", "1", server.WithInputSchemaValidation(), server.WithOutputSchemaValidation())
	for name, tool := range tools {
		descriptor := mcp.NewToolWithRawSchema(name, "", json.RawMessage(inputSchema))
		if tool.outputSchema != "" {
			descriptor.RawOutputSchema = json.RawMessage(tool.outputSchema)
		}
		gateway.AddTool(descriptor, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return upstream.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: request.Params.Arguments}})
		})
	}
	return server.NewStreamableHTTPServer(gateway, server.WithStateLess(true)), nil
}
