package testenv_test

import (
	"strings"
	"testing"

	"github.com/toolcat-dev/toolcat/internal/testenv"
)

func TestInstallsEveryKind(t *testing.T) {
	env := testenv.New(t)
	out, err := env.Kubectl("", "api-resources", "--categories=toolcat", "-o", "name")
	if err != nil {
		t.Fatal(err)
	}
	if kinds := strings.Fields(out); len(kinds) != 6 {
		t.Errorf("the category holds %v, want six kinds", kinds)
	}
	if err := env.InstallWebhook(t.Context(), "127.0.0.1:1"); err != nil {
		t.Error(err)
	}
}
