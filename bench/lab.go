package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"
	"github.com/valyala/fasthttp"
)

// lab is the backend, the files and the processes of one run.
type lab struct {
	settings

	folder                string
	backend               *backend
	backendURL, secureURL string
	identity              *identity
	client                *fasthttp.Client
	processes             map[string]*process
}

// process is a gateway under measurement.
type process struct {
	command *exec.Cmd
	url     string
	// startTime is how long it took to answer its first request.
	startTime time.Duration
}

func listen(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}

func newLab(ctx context.Context, s settings) (l *lab, err error) {
	l = &lab{settings: s, processes: map[string]*process{}}
	if l.folder, err = os.MkdirTemp("", "toolcat-bench"); err != nil {
		return nil, err
	}
	if l.binary == "" {
		l.binary = l.path("toolcat")
		build := exec.CommandContext(ctx, "go", "build", "-o", l.binary, "./cmd/toolcat") //nolint:gosec // The path is ours.
		if build.Dir, build.Stderr = "..", os.Stderr; build.Run() != nil {
			return nil, errors.New("toolcat does not build")
		}
	}
	plain, plainErr := listen(ctx)
	secure, secureErr := listen(ctx)
	if err := cmp.Or(plainErr, secureErr); err != nil {
		return nil, err
	}
	l.backendURL, l.secureURL = "http://"+plain.Addr().String(), "https://"+secure.Addr().String()
	if l.identity, err = newIdentity(l.backendURL); err != nil {
		return nil, err
	}
	l.backend = &backend{documents: l.identity.documents}
	l.client = &fasthttp.Client{TLSConfig: trusting(l.identity.certificate), ReadTimeout: time.Minute, MaxIdemponentCallAttempts: 1}
	go func() { _ = fasthttp.Serve(plain, l.backend.serve) }()
	go func() { _ = fasthttp.ServeTLSEmbed(secure, l.identity.certificate, l.identity.key, l.backend.serve) }()
	return l, cmp.Or(l.write("tls.crt", string(l.identity.certificate)), l.write("tls.key", string(l.identity.key)))
}

func (l *lab) path(name string) string { return filepath.Join(l.folder, name) }

// write replaces a file at once, so that a gateway never reads half of it.
func (l *lab) write(name, text string) error {
	return cmp.Or(os.WriteFile(l.path("unfinished"), []byte(text), 0o600), os.Rename(l.path("unfinished"), l.path(name)))
}

func (l *lab) close() {
	for _, p := range l.processes {
		_ = p.command.Process.Kill()
		_ = p.command.Wait()
	}
	_ = os.RemoveAll(l.folder)
}

// rival returns the running proxy or mcp-go gateway.
func (l *lab) rival(ctx context.Context, name string, secure bool) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if secure {
		return l.start(ctx, name+"-tls", true, self, name, "--backend", l.secureURL)
	}
	return l.start(ctx, name, false, self, name, "--backend", l.backendURL)
}

// toolcat returns the running `toolcat serve` of a name, whose manifests are in the file of that name.
func (l *lab) toolcat(ctx context.Context, name string, secure bool, manifests func() (string, error)) (*process, error) {
	if l.processes[name] == nil {
		text, err := manifests()
		if err := cmp.Or(err, l.write(name+".yaml", text)); err != nil {
			return nil, err
		}
	}
	return l.start(ctx, name, secure, l.binary, "serve", "-f", l.path(name+".yaml"), "--admin-listen", "127.0.0.1:0", "--profiling")
}

func (l *lab) start(ctx context.Context, name string, secure bool, program string, args ...string) (*process, error) {
	if running := l.processes[name]; running != nil {
		return running, nil
	}
	free, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	p := &process{url: "http://" + free.Addr().String()}
	args = append(args, "--listen", free.Addr().String())
	if secure {
		p.url, args = "https://"+free.Addr().String(), append(args, "--tls-cert-file", l.path("tls.crt"), "--tls-key-file", l.path("tls.key"))
	}
	// Audit records are really written.
	output, err := os.Create(l.path(name + ".log"))
	if err := cmp.Or(err, free.Close()); err != nil {
		return nil, err
	}
	defer output.Close()
	p.command = exec.CommandContext(ctx, program, args...)
	p.command.Stdout, p.command.Stderr = output, output
	began := time.Now()
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	l.processes[name] = p
	for ; time.Since(began) < 2*time.Minute && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if status, _, err := l.client.Post(nil, p.url+"/started", nil); err == nil && status != fasthttp.StatusServiceUnavailable {
			p.startTime = time.Since(began)
			return p, nil
		}
	}
	log, _ := os.ReadFile(output.Name())
	return nil, fmt.Errorf("%s did not start: %.2000s", name, log)
}

// cpuTime returns what the process has used, in user and system mode.
func (p *process) cpuTime() (time.Duration, error) {
	proc, err := procfs.NewProc(p.command.Process.Pid)
	if err != nil {
		return 0, err
	}
	stat, err := proc.Stat()
	return time.Duration(stat.CPUTime() * float64(time.Second)), err
}

// peakMemory returns the most MiB that the process has had resident, or 0 if it has ended.
func (p *process) peakMemory() float64 {
	proc, err := procfs.NewProc(p.command.Process.Pid)
	if err != nil {
		return 0
	}
	status, _ := proc.NewStatus()
	return float64(status.VmHWM) / (1 << 20)
}
