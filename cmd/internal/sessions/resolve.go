package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"palabre/cmd/internal/fsutil"
)

// Last stands for the id of the latest run.
const Last = "last"

// Resolve returns the id that a user means: an id, the start of only one, or Last, which is the first that List gives.
func (s Store) Resolve(ref string) (string, error) {
	unknown := s.check(ref)
	if unknown == nil {
		return ref, nil
	}
	if ref == Last {
		entries, err := s.List(defaultLimit)
		if err != nil || len(entries) == 0 {
			return "", cmp.Or(err, errors.New("no run is stored in this folder, so there is no last one"))
		}
		return entries[0].ID, nil
	}
	folder := s.folder()
	if strings.HasPrefix(ref, cellPrefix) && fsutil.Exists(s.CellFolder()) {
		folder = s.CellFolder()
	}
	files, err := filesIn(folder)
	if err != nil {
		return "", err
	}
	id, err := Complete(ref, slices.Collect(maps.Keys(files)))
	if id == "" {
		return "", cmp.Or(err, unknown)
	}
	return id, nil
}

// Complete returns the only id that starts with prefix, or "" when none does. Several are an error.
func Complete(prefix string, ids []string) (string, error) {
	const mostListed = 5
	var found []string
	for _, id := range slices.Sorted(slices.Values(ids)) {
		if prefix != "" && strings.HasPrefix(id, prefix) {
			found = append(found, id)
		}
	}
	if len(found) > 1 {
		return "", fmt.Errorf("%q is the start of %d ids, among them %s; give more of it", prefix, len(found), strings.Join(found[:min(len(found), mostListed)], ", "))
	}
	return cmp.Or(found...), nil
}
