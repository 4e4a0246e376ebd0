package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/openapi"
)

func newImportOpenAPICommand() *cobra.Command {
	var (
		options openapi.Options
		service string
	)
	command := &cobra.Command{
		Use:   "openapi FILE",
		Short: "Write manifests for an HTTP API from its OpenAPI document",
		Long: `Write a backend, and one tool for each operation of an OpenAPI 3.0 or 3.1 document, to standard
output. FILE is YAML or JSON, or - for standard input. What cannot be carried is named on standard error.`,
		Example: `  toolcat import openapi openapi.yaml --service orders:8080 --method GET > orders.yaml
  kubectl get --raw /openapi/v3/api/v1 | toolcat import openapi - --url https://api.example.com --path '*/configmaps*'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Service, err = parseService(service); err != nil {
				return err
			}
			stderr := newTerminal(cmd.ErrOrStderr())
			done := stderr.progress("converting")
			result, err := importOpenAPI(args[0], cmd.InOrStdin(), options)
			done()
			if err != nil {
				return errors.New(stderr.paint(plain, fmt.Sprintf("%s: %v", args[0], err)))
			}
			reportOpenAPI(stderr, result)
			if len(result.Tools) == 0 {
				return errors.New("no operation became a tool; check the document and the filters")
			}
			return result.Write(cmd.OutOrStdout())
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Backend, "backend", "", "the MCPBackend's name; defaults to the document's title")
	flags.StringVar(&options.Prefix, "prefix", "", "put before each tool's name")
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "the namespace to write into the manifests; by default they have none")
	flags.StringSliceVar(&options.Include, "include", nil, "take only tools whose names match one of these patterns, with * and ?")
	flags.StringSliceVar(&options.Exclude, "exclude", nil, "leave out tools whose names match one of these patterns")
	flags.StringVar(&options.URL, "url", "", "where the API is, in place of the document's server")
	flags.StringVar(&service, "service", "", "the API's Service, as NAME:PORT; the path of the document's server stays")
	flags.StringSliceVar(&options.Tags, "tag", nil, "take only operations with one of these tags")
	flags.StringSliceVar(&options.Paths, "path", nil, "take only paths that match one of these patterns, with * and ?")
	flags.StringSliceVar(&options.Methods, "method", nil, "take only operations with one of these methods")
	flags.BoolVar(&options.OutputSchemas, "output-schemas", false, "publish the schemas of responses; one that breaks its schema is then withheld")
	command.MarkFlagsMutuallyExclusive("url", "service")
	return command
}

func parseService(text string) (*v1alpha1.ServiceRef, error) {
	if text == "" {
		return nil, nil
	}
	name, portText, _ := net.SplitHostPort(text)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("--service takes NAME:PORT, such as orders:8080, and not %q", text)
	}
	return &v1alpha1.ServiceRef{Name: name, Port: int32(port)}, nil
}

func importOpenAPI(path string, stdin io.Reader, options openapi.Options) (*openapi.Result, error) {
	var (
		data  []byte
		files fs.FS
		err   error
	)
	if path == "-" {
		data, err = io.ReadAll(stdin)
	} else if data, err = os.ReadFile(path); err == nil {
		// A document from elsewhere must not pull this machine's other files into manifests.
		var root *os.Root
		if root, err = os.OpenRoot(filepath.Dir(path)); err == nil {
			defer root.Close()
			files = root.FS()
		}
	}
	if err != nil {
		return nil, err
	}
	document, err := openapi.Load(filepath.Base(path), data, files)
	if err != nil {
		return nil, err
	}
	return document.Import(options)
}

func reportOpenAPI(t terminal, result *openapi.Result) {
	for _, note := range result.Notes {
		switch {
		case note.Skipped:
			t.line(red, "left out: %s: %s", note.Operation, note.Message)
		case note.Operation != "":
			t.line(yellow, "warning: %s: %s", note.Operation, note.Message)
		default:
			t.line(yellow, "warning: %s", note.Message)
		}
	}
	t.line(plain, "imported %s from %s", counted(len(result.Tools), "tool"), counted(result.Operations, "operation"))
}
