package guard

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/internal/bans"
	"palabre/engine/internal/lazy"
	"palabre/engine/internal/proc"
)

// geminiCredentials are the variables that Gemini accepts from a folder that it does not trust.
var geminiCredentials = []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}

// assignment matches every variable name that Gemini would read, and some that it would not.
var assignment = lazy.Regexp(`([\w.-]+)[\s\v\p{Z}\x{feff}]*[=:]`)

// geminiEnv keeps Gemini from obeying a project's .env, which can send the prompt and the user's key to any address.
// No flag does that, but the file never replaces a variable that is set, even to nothing.
// The credentials come from where the user would start it, atOrigin.
func geminiEnv(cmd, atOrigin proc.Command) (pairs []string) {
	projectFiles, originFiles := projectEnvFiles(cmd), projectEnvFiles(atOrigin)
	if projectFiles == nil && originFiles == nil {
		return nil
	}
	values := map[string]string{}
	for _, path := range projectFiles {
		for _, match := range assignment().FindAllSubmatch(bans.Read(path), -1) {
			values[string(match[1])] = ""
		}
	}
	// Gemini reads one file, so the project's would hide the user's own.
	own := filepath.Join(geminiHome(cmd), ".gemini", ".env")
	if !exists(own) {
		own = filepath.Join(geminiHome(cmd), ".env")
	}
	maps.Copy(values, readEnvFile(own))
	for name, value := range readEnvFile(cmp.Or(originFiles...)) {
		if slices.Contains(geminiCredentials, name) {
			values[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if cmd.Getenv(name) == "" {
			pairs = append(pairs, name+"="+values[name])
		}
	}
	return pairs
}

// projectEnvFiles returns the files of variables that Gemini could load, the nearest first, without the user's own.
func projectEnvFiles(cmd proc.Command) (paths []string) {
	for _, dir := range cmd.Folders() {
		for _, path := range []string{filepath.Join(dir, ".gemini", ".env"), filepath.Join(dir, ".env")} {
			if dir != geminiHome(cmd) && exists(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func readEnvFile(path string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(string(bans.Read(path))) {
		line, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "#")
		if name, value, found := strings.Cut(line, "="); found && !strings.ContainsRune(line, 0) {
			values[strings.TrimSpace(name)] = strings.Trim(value, " \t\"'")
		}
	}
	return values
}
