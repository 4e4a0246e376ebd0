package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
	"github.com/toolcat-dev/toolcat/internal/contract"
	"github.com/toolcat-dev/toolcat/internal/discovery"
	"github.com/toolcat-dev/toolcat/internal/importer"
)

func newDiffCommand() *cobra.Command {
	var (
		kube     kubeFlags
		exitCode bool
	)
	command := &cobra.Command{
		Use:   "diff BACKEND",
		Short: "Show how a backend differs from what toolcat serves",
		Long: `Show the changes that a backend's discovery holds for approval, and the drift of its other tools.
It shows what the operator last read, and needs no route to the backend.`,
		Example: `  toolcat diff reports -n shop
  toolcat diff reports -n shop --exit-code > /dev/null || echo "reports has changed"`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: kube.completeBackends,
		RunE: func(cmd *cobra.Command, args []string) error {
			review, _, err := kube.review(cmd, args[0])
			if err != nil {
				return err
			}
			out := newTerminal(cmd.OutOrStdout())
			showDrifted(out, review)
			showHeld(out, review)
			if review.Revision != "" {
				rememberShown(review)
				out.line(plain, "To serve exactly this: toolcat approve %s -n %s --revision %s", review.Backend.Name, review.Backend.Namespace, review.Revision)
			} else if len(review.Drifted) == 0 {
				out.line(plain, "No changes.")
				return nil
			}
			if exitCode {
				return errReported
			}
			return nil
		},
	}
	kube.addFlags(command.Flags())
	command.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 1 when something awaits approval or has drifted")
	return command
}

func (k *kubeFlags) client() (client.Client, string, error) {
	config, namespace, err := k.load()
	if err != nil {
		return nil, "", err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return nil, "", err
	}
	c, err := client.New(config, client.Options{Scheme: scheme})
	return c, namespace, err
}

// review takes the backend's name as kubectl prints it too.
func (k *kubeFlags) review(cmd *cobra.Command, name string) (*discovery.Review, client.Client, error) {
	c, namespace, err := k.client()
	if err != nil {
		return nil, nil, err
	}
	if kind, rest, found := strings.Cut(name, "/"); found && strings.HasPrefix(strings.ToLower(kind), "mcpbackend") {
		name = rest
	}
	stderr := newTerminal(cmd.ErrOrStderr())
	done := stderr.progress("reading")
	review, err := discovery.NewReview(cmd.Context(), c, types.NamespacedName{Namespace: namespace, Name: name})
	done()
	if err != nil {
		return nil, nil, errors.New(contract.Printable(err.Error()))
	}
	if inSync := meta.FindStatusCondition(review.Backend.Status.Conditions, v1alpha1.ConditionInSync); inSync.Status == metav1.ConditionUnknown {
		stderr.line(yellow, "warning: this is from an earlier read, as %s", inSync.Message)
	}
	return review, c, nil
}

func (k *kubeFlags) completeBackends(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second)
	defer cancel()
	var backends v1alpha1.MCPBackendList
	if c, namespace, err := k.client(); len(args) == 0 && err == nil && c.List(ctx, &backends, client.InNamespace(namespace)) == nil {
		for _, backend := range backends.Items {
			if backend.Spec.Protocol != v1alpha1.ProtocolHTTP && strings.HasPrefix(backend.Name, typed) {
				names = append(names, backend.Name)
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func showDrifted(out terminal, review *discovery.Review) {
	for _, drifted := range review.Drifted {
		showChange(out, drifted.Change, " (MCPTool "+drifted.Old.Object.GetName()+")")
		if drifted.New == nil {
			out.line(plain, "  %s", drifted.Message)
		}
		out.line(plain, "")
	}
	if count := len(review.Drifted); count > 0 {
		out.line(bold, "Drift in %s. Their manifests are yours to change; toolcat import mcp --update does it for imported ones.", counted(count, "tool"))
	}
}

func showHeld(out terminal, review *discovery.Review) {
	for _, change := range review.Held {
		showChange(out, change, "")
		out.line(plain, "")
	}
	if status := review.Backend.Status.Discovery; status != nil {
		for _, item := range status.Skips {
			out.line(yellow, "skipped: %s %s: %s: %s", item.Type, item.Name, item.Reason, item.Message)
		}
		if more := int(status.Skipped) - len(status.Skips); more > 0 {
			out.line(yellow, "skipped: %d more", more)
		}
	}
	if review.Revision != "" {
		out.line(bold, "Awaiting approval: %s.", discovery.Counts(review.Held))
	}
}

// showChange indents every line of a descriptor, so that none can pass for a heading.
func showChange(out terminal, change discovery.Change, suffix string) {
	out.line(bold, "%s: %s%s", strings.ToLower(string(change.Action)), change.ID, suffix)
	for _, finding := range change.Breaks {
		out.line(yellow, "  ! breaks callers: %s", strings.TrimPrefix(finding.String(), finding.Reason+": "))
	}
	if change.New == nil {
		return
	}
	for _, finding := range change.New.Findings {
		if !finding.Warning {
			out.line(yellow, "  ! will not be served: %s", finding)
		}
	}
	after := importer.FieldsOf(change.New.Object)
	if change.Old == nil {
		for line := range strings.Lines(after.YAML()) {
			out.line(green, "  + %s", strings.TrimSuffix(line, "\n"))
		}
		return
	}
	before := importer.FieldsOf(change.Old.Object)
	for _, field := range change.Fields {
		showLines(out, before.Only(field).YAML(), after.Only(field).YAML(), field)
	}
}

func showLines(out terminal, before, after, field string) {
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		panic(fmt.Sprintf("the edits of a text do not fit it: %v", err))
	}
	for _, hunk := range diff.Hunks {
		if hunk.FromLine > 1 {
			out.line(faint, "  @ %s, line %d", field, hunk.FromLine)
		}
		for _, line := range hunk.Lines {
			switch text := strings.TrimSuffix(line.Content, "\n"); line.Kind {
			case udiff.Delete:
				out.line(red, "  - %s", text)
			case udiff.Insert:
				out.line(green, "  + %s", text)
			default:
				out.line(plain, "    %s", text)
			}
		}
	}
}
