package contextfiles

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// secretName knows the usual names of files that hold credentials.
func secretName(name string) bool {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	if strings.HasPrefix(name, ".env.") {
		return !slices.Contains([]string{".example", ".sample", ".template", ".dist"}, extension)
	}
	return slices.Contains([]string{".env", ".key", ".ppk", ".tfstate", ".tfvars"}, extension) || slices.Contains([]string{
		".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials",
		"credentials", "credentials.json", ".credentials.json", "secrets.json", "secrets.yaml", "secrets.yml",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
	}, name)
}

// The header must be followed by key material, so that code which merely names it is kept.
var privateKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\[rn])*([A-Za-z0-9+/]{16}|[A-Za-z-]+: )`)
})

func holdsPrivateKey(content string) bool {
	return strings.Contains(content, "PRIVATE KEY") && privateKey().MatchString(content)
}
