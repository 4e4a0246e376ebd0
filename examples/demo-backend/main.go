// Command demo-backend is the MCP server that config/samples calls.
package main

import (
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/toolcat-dev/toolcat/internal/demo"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8081", "the address to serve on")
	flag.Parse()
	log.Printf("serving http://%s/mcp", *listen)
	server := &http.Server{Addr: *listen, Handler: demo.Handler(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
