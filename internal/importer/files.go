package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// file is a manifest file, cut so that joining its documents gives it back.
type file struct {
	path      string
	documents []*document
	// saved is the text as it was read, with LF for CRLF. It is "" for a new file.
	saved     string
	bom, crlf bool
}

// document is one YAML document or one JSON value.
type document struct {
	file *file
	// line is where its text begins, after its separator.
	line            int
	separator, text string
	removed         bool
}

func (d *document) String() string { return fmt.Sprintf("%s:%d", d.file.path, d.line) }

func (d *document) isJSON() bool { return json.Valid([]byte(d.text)) }

const byteOrderMark = "\xEF\xBB\xBF"

// decodeText follows a byte order mark, as PowerShell's > writes one.
func decodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

func readFile(path string) (*file, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := decodeText(data)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	f := &file{path: path, bom: !bytes.Equal(text, data), crlf: bytes.Contains(text, []byte("\r\n"))}
	f.saved = strings.ReplaceAll(string(text), "\r\n", "\n")

	separator, start, startLine, at, line := "", 0, 1, 0, 1
	for text := range strings.Lines(f.saved) {
		if line++; strings.HasPrefix(text, "---") && separatorLine.MatchString(text) {
			f.add(separator, f.saved[start:at], startLine)
			separator, start, startLine = text, at+len(text), line
		}
		at += len(text)
	}
	f.add(separator, f.saved[start:], startLine)
	return f, nil
}

var separatorLine = regexp.MustCompile(`^---[ \t]*(#.*)?\n?$`)

// add appends a document, or each of a run of JSON values.
func (f *file) add(separator, text string, line int) {
	for strings.HasPrefix(strings.TrimSpace(text), "{") {
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.Decode(new(json.RawMessage)) != nil || !strings.HasPrefix(strings.TrimSpace(text[decoder.InputOffset():]), "{") {
			break
		}
		value := text[:decoder.InputOffset()]
		f.documents = append(f.documents, &document{file: f, line: line, separator: separator, text: value})
		separator, text, line = "", text[len(value):], line+strings.Count(value, "\n")
	}
	f.documents = append(f.documents, &document{file: f, line: line, separator: separator, text: text})
}

func (f *file) text() string {
	var out strings.Builder
	for _, d := range f.documents {
		if d.removed {
			continue
		}
		switch {
		case out.Len() == 0 && d != f.documents[0] && d.separator == "---\n" && f.documents[0].removed:
		case d.separator != "" && out.Len() > 0 && !strings.HasSuffix(out.String(), "\n"):
			out.WriteString("\n" + d.separator)
		default:
			out.WriteString(d.separator)
		}
		out.WriteString(d.text)
	}
	return out.String()
}

// insert puts each new document before the document that is its key, or at the end for nil.
func (f *file) insert(before map[*document][]*document) {
	var documents []*document
	for _, d := range f.documents {
		documents = append(append(documents, before[d]...), d)
		if len(before[d]) > 0 && d.separator == "" {
			before[d][0].separator, d.separator = "", "---\n"
		}
	}
	f.documents = append(documents, before[nil]...)
}

// save writes the file if it has changed, and deletes it if nothing is left of it.
func (f *file) save() error {
	text := f.text()
	if text == f.saved {
		return nil
	}
	if strings.Trim(text, "- \n") == "" {
		return os.Remove(f.path)
	}
	if f.crlf {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if f.bom {
		text = byteOrderMark + text
	}
	if f.saved == "" {
		return os.WriteFile(f.path, []byte(text), 0o644) //nolint:gosec // Manifests hold no secret.
	}
	return replaceFile(f.path, text)
}

// replaceFile leaves either the old content or the new one, whatever fails.
func replaceFile(path, text string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".toolcat-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(text)
	if err := errors.Join(err, draft.Chmod(info.Mode().Perm()), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// fileName is where an object goes when each has a file, such as github.get-issue.tool.yaml.
func fileName(object client.Object) string {
	return object.GetName() + "." + strings.ToLower(strings.TrimPrefix(KindOf(object), "MCP")) + ".yaml"
}

// WriteDir writes each object to a file of its own, the first after heading. If that would overwrite
// anything with other content, it writes nothing.
func WriteDir(dir, heading string, objects ...client.Object) error {
	texts, err := render(objects)
	if err != nil {
		return err
	}
	files := make([]*file, len(objects))
	for i, object := range objects {
		files[i] = &file{path: filepath.Join(dir, fileName(object)), documents: []*document{{text: heading + texts[i]}}}
		heading = ""
		switch present, err := readFile(files[i].path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case present.saved != files[i].text():
			return fmt.Errorf("%s: %w, with other content", present.path, fs.ErrExist)
		default:
			files[i] = present
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // Manifests hold no secret.
		return err
	}
	return saveAll(files)
}

func saveAll(files []*file) error {
	errs := make([]error, len(files))
	inParallel(len(files), func(i int) { errs[i] = files[i].save() })
	return firstError(errs)
}

func firstError(errs []error) error {
	if at := slices.IndexFunc(errs, func(err error) bool { return err != nil }); at >= 0 {
		return errs[at]
	}
	return nil
}
