package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// input is a file, or a reader if it has one.
type input struct {
	name   string
	reader io.Reader
	info   fs.FileInfo
	// found means that nobody named the file: it lay in a directory.
	found bool
	// known, if set, are the file's sources from an earlier reading. The file is then not opened.
	known []*source
}

func (in input) equal(other input) bool {
	return in.name == other.name && os.SameFile(in.info, other.info) && in.info.Size() == other.info.Size() &&
		in.info.Mode() == other.info.Mode() && in.info.ModTime().Equal(other.info.ModTime())
}

// findInputs lists each file once, in the order of paths and then by name. A path of "-" is stdin, if there is one.
func findInputs(paths []string, stdin io.Reader) ([]input, error) {
	f := finder{seen: map[string]bool{}}
	for _, path := range paths {
		if path == "-" && stdin != nil {
			f.inputs = append(f.inputs, input{name: "<stdin>", reader: stdin})
		} else if err := f.add(path, "", false); err != nil {
			return nil, err
		}
	}
	return f.inputs, nil
}

// Files returns the names of the files that Load would read.
func Files(paths ...string) ([]string, error) {
	inputs, err := findInputs(paths, nil)
	names := make([]string, len(inputs))
	for i, in := range inputs {
		names[i] = in.name
	}
	return names, err
}

type finder struct {
	inputs []input
	// seen has the resolved path of each file and directory, which also ends loops of links.
	seen map[string]bool
}

func (f *finder) add(path, resolved string, found bool) error {
	info, err := os.Stat(path)
	wanted := !found || isManifestName(filepath.Base(path))
	if err != nil {
		if !wanted && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	if !info.IsDir() && (!wanted || found && !info.Mode().IsRegular()) {
		return nil
	}
	if resolved == "" {
		resolved = resolve(path)
	}
	if f.seen[resolved] {
		return nil
	}
	f.seen[resolved] = true
	if !info.IsDir() {
		f.inputs = append(f.inputs, input{name: path, info: info, found: found})
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// Hidden names are editors' scratch files, .git, and the ..data of a ConfigMap's volume.
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		below := filepath.Join(resolved, entry.Name())
		if entry.Type()&fs.ModeSymlink != 0 {
			below = ""
		}
		if err := f.add(filepath.Join(path, entry.Name()), below, true); err != nil {
			return err
		}
	}
	return nil
}

// resolve returns a path without links. That of a pipe, as from a shell's <(…), has none to give.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			return resolved
		}
	}
	return path
}

func isManifestName(name string) bool {
	extension := filepath.Ext(name)
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(extension)) &&
		strings.TrimSuffix(name, extension) != "kustomization"
}
