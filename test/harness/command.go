// Package harness holds what the suites that drive real processes share: commands, clients, load and metrics.
package harness

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Helm is the program that $HELM names, or the one on PATH.
var Helm = cmp.Or(os.Getenv("HELM"), "helm")

// Try runs a command and returns its standard output. An error carries its standard error.
func Try(stdin, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s%s", program, strings.Join(args, " "), err, stdout, &stderr)
	}
	return string(stdout), err
}

// Run is Try for a command that takes no input and must succeed.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	stdout, err := Try("", program, args...)
	Must(t, err)
	return stdout
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Mentions says whether there is an error whose message holds text, in any case.
func Mentions(err error, text string) bool {
	return err != nil && strings.Contains(strings.ToLower(err.Error()), strings.ToLower(text))
}

// MustFail returns an error exactly when there is none.
func MustFail(err error) error {
	if err == nil {
		return errors.New("it succeeded")
	}
	return nil
}
