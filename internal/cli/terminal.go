package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/toolcat-dev/toolcat/internal/contract"
)

// colour is the parameter of an ANSI escape.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// terminal writes for people. Text that goes through it can neither hide from them nor steer their terminal.
type terminal struct {
	out io.Writer
	// interactive is set when out is a terminal that understands escapes.
	interactive bool
	coloured    bool
}

func newTerminal(out io.Writer) terminal {
	interactive := isTerminal(out) && os.Getenv("TERM") != "dumb"
	return terminal{out: out, interactive: interactive, coloured: interactive && os.Getenv("NO_COLOR") == ""}
}

// isTerminal takes a command's input or one of its outputs.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// paint returns text with its invisible characters spelled out, in colour where that is wanted.
func (t terminal) paint(c colour, text string) string {
	text = contract.Printable(text)
	if !t.coloured || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// line writes exactly one line, whatever the arguments hold.
func (t terminal) line(c colour, format string, arguments ...any) {
	fmt.Fprintln(t.out, t.paint(c, fmt.Sprintf(format, arguments...)))
}

// progress shows, on a terminal and only once the work has taken a moment, that it goes on. The function
// that it returns clears the line, and must be called before anything else is written.
func (t terminal) progress(activity string) (done func()) {
	if !t.interactive {
		return func() {}
	}
	const clearLine = "\r\x1b[K"
	stop, started := make(chan struct{}), time.Now()
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(500 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				fmt.Fprint(t.out, clearLine, t.paint(faint, fmt.Sprintf("%s... %s", activity, time.Since(started).Truncate(time.Second))))
			case <-stop:
				fmt.Fprint(t.out, clearLine)
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
}
