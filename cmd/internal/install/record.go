package install

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine"
	"palabre/engine/text"
	"palabre/schemas"
)

// RecordFile says, from the project's folder, where each added mode came from. It is meant to be committed.
const RecordFile = ".palabre/modes.lock.json"

type record struct {
	V     int              `json:"v"`
	Modes map[string]entry `json:"modes"`
}

func (record) SchemaName() string { return "modes-lock" }

type entry struct {
	Source
	Commit string `json:"commit,omitempty"`
	// Files holds the fingerprint of each file as it was added, which tells whether the user has changed it.
	Files map[string]string `json:"files"`
}

// fingerprint is of the text, so that a checkout with other line ends counts as unchanged.
func fingerprint(data []byte) string {
	content, err := text.Decode(data)
	if err != nil {
		content = string(data)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

func readRecord(project string) (record, error) {
	r := record{V: 1, Modes: map[string]entry{}}
	content, err := engine.ReadSource(filepath.Join(project, RecordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = cmp.Or(json.Unmarshal([]byte(content), &r), schemas.Validate(r.SchemaName(), []byte(content)))
	}
	if err != nil {
		return r, fmt.Errorf("%s is damaged: %w; restore it, or delete it with the added modes and add them again", RecordFile, err)
	}
	return r, nil
}

func (r record) encode() ([]byte, error) {
	line, err := schemas.Marshal(r)
	if err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, append(line, '\n'), "", "  ")
	return indented.Bytes(), err
}

// with returns the record once the modes are added. A file that the user had already, and that is only the same, stays the user's.
func (r record) with(origin entry, modes map[string]files, written files) record {
	next := record{V: r.V, Modes: map[string]entry{}}
	for name, mode := range r.Modes {
		mode.Files = maps.Clone(mode.Files)
		for path := range mode.Files {
			// A file that two modes share has changed for both.
			if data, changed := written[filepath.Join(modesFolder, path)]; changed {
				mode.Files[path] = fingerprint(data)
			}
		}
		next.Modes[name] = mode
	}
	for name, own := range modes {
		origin.Files = map[string]string{}
		for path, data := range own {
			if _, isNew := written[filepath.Join(modesFolder, path)]; isNew || r.users(path, "") != nil {
				origin.Files[path] = fingerprint(data)
			}
		}
		next.Modes[name] = origin
	}
	return next
}

// users names the modes that have a file, with that fingerprint unless it is empty.
func (r record) users(path, sum string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Modes)) {
		if has := r.Modes[name].Files[path]; has != "" && (sum == "" || has == sum) {
			names = append(names, name)
		}
	}
	return names
}

// recorded is a source as the record has it. A path goes from the project, which may be cloned elsewhere.
func recorded(s Source, project string) Source {
	if relative, err := filepath.Rel(project, s.Location); err == nil && filepath.IsAbs(s.Location) {
		s.Location = filepath.ToSlash(relative)
	}
	s.Location = withoutPassword(s.Location)
	return s
}

// resolved undoes recorded. A URL has a colon, and a relative path none.
func resolved(s Source, project string) Source {
	if !strings.Contains(s.Location, ":") {
		s.Location = from(project, filepath.FromSlash(s.Location))
	}
	return s
}
