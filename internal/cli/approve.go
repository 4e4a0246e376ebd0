package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolcat-dev/toolcat/internal/discovery"
)

func newApproveCommand() *cobra.Command {
	var (
		kube     kubeFlags
		revision string
		yes      bool
	)
	command := &cobra.Command{
		Use:   "approve BACKEND",
		Short: "Serve the changes that a backend's discovery holds",
		Long: `Set a backend's approvedRevision to the revision that you reviewed: the one given with --revision, or
else the one that toolcat diff last showed you. If the backend has changed since, nothing is approved.

With neither, it shows the changes and asks.`,
		Example: `  toolcat diff reports -n shop
  toolcat approve reports -n shop

  # What a colleague reviewed.
  toolcat approve reports -n shop --revision sha256:9f2c…`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: kube.completeBackends,
		RunE: func(cmd *cobra.Command, args []string) error {
			review, c, err := kube.review(cmd, args[0])
			if err != nil {
				return err
			}
			out, backend := newTerminal(cmd.OutOrStdout()), review.Backend
			if backend.Spec.Discovery == nil {
				return fmt.Errorf("%s has no discovery, so its tools change only with their manifests; see toolcat import mcp --update", backend.Name)
			}
			if revision != "" && revision != backend.Status.Discovery.Revision {
				return errChangedSince(review, revision)
			}
			if review.Revision == "" {
				out.line(plain, "Nothing awaits approval.")
				return nil
			}
			if revision == "" {
				if err := confirmApproval(cmd, review, yes); err != nil {
					return err
				}
			}
			if err := review.Approve(cmd.Context(), c); err != nil {
				return err
			}
			_ = os.Remove(shownPath(review)) // There is none unless diff was run here.
			out.line(plain, "mcpbackend.toolcat.dev/%s approved at %s: %s", backend.Name, review.Revision, discovery.Counts(review.Held))
			return nil
		},
	}
	kube.addFlags(command.Flags())
	command.Flags().StringVar(&revision, "revision", "", "approve only this revision, as toolcat diff prints it")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "show the changes and approve them without asking")
	command.MarkFlagsMutuallyExclusive("revision", "yes")
	return command
}

func errChangedSince(review *discovery.Review, reviewed string) error {
	return fmt.Errorf("nothing was approved: you reviewed %q, and the backend is now at %s; run toolcat diff again", reviewed, review.Backend.Status.Discovery.Revision)
}

// confirmApproval succeeds only if the person has been shown this very revision.
func confirmApproval(cmd *cobra.Command, review *discovery.Review, yes bool) error {
	if shown, err := os.ReadFile(shownPath(review)); err == nil && string(shown) == review.Revision {
		return nil
	} else if err == nil {
		return errChangedSince(review, string(shown))
	}
	if canAsk := isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout()); !yes && !canAsk {
		return errors.New("nothing was approved: run toolcat diff first, or give --revision or --yes")
	}
	showHeld(newTerminal(cmd.OutOrStdout()), review)
	if yes {
		return nil
	}
	fmt.Fprint(cmd.OutOrStdout(), "Approve? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is a no.
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	return errors.New("nothing was approved")
}

// shownPath is the file that holds the revision which diff last showed of a backend, or "".
func shownPath(review *discovery.Review) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "toolcat", "shown", filepath.Base(string(review.Backend.UID)))
}

// rememberShown may fail without harm: approve then shows the changes itself, or refuses.
func rememberShown(review *discovery.Review) {
	if path := shownPath(review); path != "" && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, []byte(review.Revision), 0o600)
	}
}
