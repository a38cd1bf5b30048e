package text

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsSecretFile reports whether a path ends in one of the usual names of files that hold credentials.
func IsSecretFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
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
	return regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(\s|\\[rn])*([A-Za-z0-9+/]{16}|[A-Za-z-]+: ).*?(-----END|$)`)
})

var keyMaterial = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9+/=_]{16,}`) })

// MaskPrivateKeys replaces the material of each PEM private key, keeps every line break, and reports whether there was a key.
func MaskPrivateKeys(s string) (masked string, found bool) {
	if !strings.Contains(s, "PRIVATE KEY") {
		return s, false
	}
	masked = privateKey().ReplaceAllStringFunc(s, func(key string) string {
		found = true
		return keyMaterial().ReplaceAllLiteralString(key, "[withheld]")
	})
	return masked, found
}
