package localstack

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Process is a running `toolcat operator` or `toolcat gateway`.
type Process struct {
	Name string
	// Admin is the host and port of /readyz and /metrics.
	Admin string
	// Log is the path of its standard error.
	Log string
	// Exited is closed when it has ended.
	Exited chan struct{}

	output    string
	arguments []string
	command   *exec.Cmd
}

// ExitError says how a process ended, once Exited is closed.
func (p *Process) ExitError() error {
	log, _ := os.ReadFile(p.Log)
	return fmt.Errorf("the %s ended (%s); %s ends with:\n%s", p.Name, p.command.ProcessState, p.Log, log[max(0, len(log)-2000):])
}

func newProcess(o Options, name, admin string, flags []string) *Process {
	return &Process{
		Name:      name,
		Admin:     admin,
		Log:       filepath.Join(o.LogDir, name+".log"),
		output:    filepath.Join(o.LogDir, name+".out"),
		arguments: append([]string{o.Program, name, "--admin-listen", admin}, flags...),
	}
}

// capMemory sets a hard limit, and tells the Go runtime of it as the chart does.
func (p *Process) capMemory(bytes int64) {
	const capped = `ulimit -d "$0" && GOMEMLIMIT=${0}KiB exec "$@"`
	p.arguments = append([]string{"sh", "-c", capped, strconv.FormatInt(bytes>>10, 10)}, p.arguments...)
}

func (p *Process) start() error {
	stderr, err := os.Create(p.Log)
	if err != nil {
		return err
	}
	defer stderr.Close()
	stdout, err := os.Create(p.output)
	if err != nil {
		return err
	}
	defer stdout.Close()

	command := exec.Command(p.arguments[0], p.arguments[1:]...) //nolint:gosec // The developer's own binary.
	command.Stdout, command.Stderr = stdout, stderr
	if err := command.Start(); err != nil {
		return err
	}
	p.command, p.Exited = command, make(chan struct{})
	go func() {
		_ = command.Wait() // ExitError reports it.
		close(p.Exited)
	}()
	return nil
}

func (p *Process) awaitReady(ctx context.Context) error {
	client := http.Client{Timeout: 5 * time.Second}
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) {
		select {
		case <-p.Exited:
			return false, p.ExitError()
		default:
		}
		response, err := client.Get("http://" + p.Admin + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the %s: %w", p.Name, err)
	}
	return nil
}

func (p *Process) stop() {
	if p == nil || p.command == nil {
		return
	}
	// Either signal fails only when the process has already ended.
	_ = p.command.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.Exited:
	case <-time.After(5 * time.Second):
		_ = p.command.Process.Kill()
		<-p.Exited
	}
}
