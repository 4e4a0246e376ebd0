package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/toolcat-dev/toolcat/internal/importer"
)

var actionColours = map[importer.Action]colour{
	importer.Added: green, importer.Removed: red, importer.Conflict: red, importer.Kept: yellow, importer.LeftOut: yellow,
}

func (m *mcpImport) runUpdate(cmd *cobra.Command) error {
	done := m.stderr.progress("reading " + m.update)
	directory, err := importer.OpenDirectory(m.update, m.options.Backend)
	done()
	if err != nil {
		return err
	}
	if err := m.overrideOptions(cmd, &directory.Options); err != nil {
		return err
	}
	if m.url = cmp.Or(m.url, directory.URL); m.url == "" && m.file == "" {
		return errors.New("the manifests hold no URL for the backend; give one, or a saved list with --file")
	}
	reading, _, err := m.read(cmd.Context())
	if err != nil {
		return err
	}
	done = m.stderr.progress("updating")
	outcomes, err := directory.Update(importer.Update{Lists: reading.Lists, Partial: reading.Partial, Prefer: m.prefer, Screen: m.screen})
	if err == nil {
		err = directory.Save()
	}
	done()
	if err != nil {
		return err
	}
	return m.reportUpdate(outcomes)
}

// overrideOptions lets the flags that were given replace those of the earlier import.
func (m *mcpImport) overrideOptions(cmd *cobra.Command, o *importer.Options) error {
	if cmd.Flags().Changed("prefix") && m.options.Prefix != o.Prefix {
		return fmt.Errorf("these manifests were imported with the prefix %q, and an update renames nothing; import anew to change it", o.Prefix)
	}
	if cmd.Flags().Changed("namespace") && m.options.Namespace != o.Namespace {
		return fmt.Errorf("these manifests have the namespace %q, and an update moves nothing; leave out --namespace", o.Namespace)
	}
	if cmd.Flags().Changed("include") {
		o.Include = m.options.Include
	}
	if cmd.Flags().Changed("exclude") {
		o.Exclude = m.options.Exclude
	}
	o.ErrorResults = cmp.Or(m.options.ErrorResults, o.ErrorResults)
	return nil
}

func (m *mcpImport) reportUpdate(outcomes []importer.Outcome) error {
	counts := map[importer.Action]int{}
	for _, outcome := range outcomes {
		counts[outcome.Action]++
		line := fmt.Sprintf("%s: %s", outcome.Action, outcome.ID)
		if outcome.File != "" {
			line += " (" + outcome.File + ")"
		}
		if outcome.Detail != "" {
			line += ": " + outcome.Detail
		}
		if outcome.File != "" || outcome.Detail != "" {
			m.say(actionColours[outcome.Action], "%s", line)
		}
		m.reportFindings(outcome.ID, outcome.Findings)
	}
	m.say(plain, "%d added, %d updated, %d removed", counts[importer.Added], counts[importer.Updated], counts[importer.Removed])
	if _, err := os.Stat(filepath.Join(m.update, "kustomization.yaml")); err == nil && counts[importer.Added]+counts[importer.Removed] > 0 {
		m.say(yellow, "note: check that kustomization.yaml still lists the right files")
	}
	if conflicts := counts[importer.Conflict]; conflicts > 0 {
		m.say(red, "%s left as before; run again with --prefer server or --prefer files", counted(conflicts, "object"))
		return errReported
	}
	return nil
}
