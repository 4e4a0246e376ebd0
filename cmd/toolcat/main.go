// Command toolcat is the operator, the gateway and the command-line tool.
package main

import (
	"os"

	"github.com/toolcat-dev/toolcat/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args))
}
