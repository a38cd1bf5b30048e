package sessions

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"palabre/cmd/internal/fsutil"
)

// The runs of evaluations lie in a folder of their own, which no list reads. Their ids tell them from all others.
const (
	cellPrefix = "eval-"
	cellBytes  = 10
)

// CellID returns the id of an evaluation's run. The same parts always give the same id, which is how a later evaluation finds the run.
func CellID(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%s%x", cellPrefix, sum[:cellBytes])
}

func isCell(id string) bool {
	digits, has := strings.CutPrefix(id, cellPrefix)
	return has && len(digits) == 2*cellBytes && strings.Trim(digits, "0123456789abcdef") == ""
}

// CellFolder holds the runs of evaluations.
func (s Store) CellFolder() string { return filepath.Join(s.folder(), "evals") }

// MakeCellFolder makes that folder, and reports whether it is new.
func (s Store) MakeCellFolder() (isNew bool, err error) {
	isNew = !fsutil.Exists(s.CellFolder())
	if err := errors.Join(fsutil.MakePrivateFolder(s.folder()), os.MkdirAll(s.CellFolder(), 0o700)); err != nil {
		return false, fmt.Errorf("the runs cannot be stored: %w; run from a folder you can write to", err)
	}
	return isNew, nil
}

// Has reports whether a run has a file.
func (s Store) Has(id string) bool { return s.check(id) == nil }

// HasRecords is false for a journal that is not there, or whose first line was never finished.
func (s Store) HasRecords(id string) bool {
	file, err := os.Open(s.path(id, journalSuffix))
	if err != nil {
		return !os.IsNotExist(err) // opening it will say what is wrong
	}
	defer file.Close()
	_, err = bufio.NewReader(file).ReadBytes('\n')
	return err == nil
}
