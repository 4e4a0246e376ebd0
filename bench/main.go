// Command bench measures toolcat's CPU for each request beside a reverse proxy, which checks nothing, and a
// validating gateway on mcp-go. It needs Linux, and sends load only to processes of its own on loopback.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"time"
)

type settings struct {
	rounds      int
	roundTime   time.Duration
	only        *regexp.Regexp
	descriptors string
	binary      string
	chart       string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	// The rivals are this program too, each in a process of its own so that its CPU can be read.
	if len(os.Args) > 1 && rivals[os.Args[1]] != nil {
		return serveRival(os.Args[1], os.Args[2:])
	}
	var s settings
	flag.IntVar(&s.rounds, "rounds", 5, "rounds of each kind of work; the median is reported")
	flag.DurationVar(&s.roundTime, "round-time", time.Second, "how long each gateway is loaded in a round")
	only := flag.String("only", "", "measure only what this regular expression matches")
	flag.StringVar(&s.descriptors, "descriptors", os.Getenv("TOOLCAT_CORPUS"), "a folder of saved tools/list results to make the 10,000 tools from (default: made-up ones)")
	flag.StringVar(&s.binary, "toolcat", "", "the toolcat binary (default: built from the parent folder)")
	flag.StringVar(&s.chart, "chart", "", "write the headline figures to this SVG file")
	flag.Parse()
	if s.only, err = regexp.Compile(*only); err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	lab, err := newLab(ctx, s)
	if err != nil {
		return err
	}
	defer lab.close()

	results, err := lab.compare(ctx)
	if err != nil {
		return err
	}
	if s.chart != "" {
		if err := os.WriteFile(s.chart, chart(results), 0o600); err != nil {
			return err
		}
	}
	return lab.measureScale(ctx)
}
