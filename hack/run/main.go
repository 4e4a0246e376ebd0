// Command run is `make run`: a local API server, the operator, the gateway, the demo backend and the samples.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/toolcat-dev/toolcat/internal/demo"
	"github.com/toolcat-dev/toolcat/internal/localstack"
)

func main() {
	var options localstack.Options
	flag.StringVar(&options.Program, "program", "bin/toolcat", "the toolcat binary")
	flag.StringVar(&options.Listen, "listen", "127.0.0.1:8080", "the gateway's address; a free port if this one is taken")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, options)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, options localstack.Options) (err error) {
	if options.LogDir, err = os.MkdirTemp("", "toolcat-run-"); err != nil {
		return err
	}
	defer os.RemoveAll(options.LogDir)
	if probe, err := net.Listen("tcp", options.Listen); err != nil {
		fmt.Printf("Taking a free port: %v\n", err)
		options.Listen = ""
	} else {
		probe.Close()
	}

	fmt.Println("Starting an API server, the operator, the gateway and the demo backend...")
	backend := httptest.NewServer(demo.Handler())
	defer backend.Close()
	stack, err := localstack.Start(ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stack.Stop()) }()
	if err := applySamples(ctx, stack, backend.URL); err != nil {
		return err
	}
	if err := printTour(stack, options.LogDir); err != nil {
		return err
	}

	select {
	case <-ctx.Done():
		fmt.Println("\nStopping...")
		return nil
	case <-stack.Gateway.Exited:
		return stack.Gateway.ExitError()
	case <-stack.Operator.Exited:
		return stack.Operator.ExitError()
	}
}

func applySamples(ctx context.Context, stack *localstack.Stack, backendURL string) error {
	samples, err := filepath.Glob("config/samples/*.yaml")
	if err != nil {
		return err
	}
	// No pods run here, and a Service's address would lead off this machine. So a URL stands in for backend.yaml.
	arguments := []string{"apply"}
	for _, sample := range samples {
		if filepath.Base(sample) != "backend.yaml" {
			arguments = append(arguments, "-f", sample)
		}
	}
	backend := fmt.Sprintf("{apiVersion: toolcat.dev/v1alpha1, kind: MCPBackend, metadata: {name: demo, namespace: demo}, spec: {url: %q}}", backendURL+"/mcp")
	// The API server learns of the webhook's CA a moment after the operator is ready.
	if err := retry(ctx, func() error {
		_, err := stack.Kubectl(backend, append(arguments, "-f", "-")...)
		return err
	}); err != nil {
		return err
	}
	_, err = stack.Kubectl("", "-n", "demo", "wait", "--for", "condition=InSync", "--timeout", "1m", "mcpbackend/demo", "mcptool/search-evidence")
	return err
}

// retry returns the last error of attempt if it has not succeeded within a minute.
func retry(ctx context.Context, attempt func() error) (last error) {
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		last = attempt()
		return last == nil, nil
	})
	return errors.Join(last, err)
}
