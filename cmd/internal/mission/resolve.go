package mission

import (
	"os"
	"regexp"
	"time"

	"palabre/cmd/internal/sessions"
)

// resolve returns the whole id that ref stands for, or "".
func (s Store) resolve(ref string) (string, error) {
	isID := regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString
	if isID(ref) {
		return ref, nil
	}
	folders, _ := os.ReadDir(Mission{store: s}.file("")) // without the folder there is no mission
	var ids []string
	var latest string
	var latestChange time.Time
	for _, folder := range folders {
		info, err := folder.Info()
		if err != nil || !isID(folder.Name()) {
			continue
		}
		ids = append(ids, folder.Name())
		if info.ModTime().After(latestChange) {
			latest, latestChange = folder.Name(), info.ModTime()
		}
	}
	if ref == sessions.Last {
		return latest, nil
	}
	return sessions.Complete(ref, ids)
}
