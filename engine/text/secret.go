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

// The header must be followed by key material, so that code which merely names it is kept. Between the two may stand
// what quotes or comments a line in source code. A text that starts inside a key has only its last marker.
var privateKey = sync.OnceValue(func() *regexp.Regexp {
	const (
		name     = `[A-Z ]*PRIVATE KEY[A-Z ]*-----`
		quoting  = `(\\[rn]|[^A-Za-z0-9]){0,80}`
		material = `((\s|\\[rn])*([A-Za-z0-9+/]{16}|[A-Za-z-]+: )|` + quoting + `([A-Za-z0-9+/]{40}|Proc-Type: ))`
		lastRows = `\A([^-]|-[^-])*[A-Za-z0-9+/=]{40}` + quoting + `([A-Za-z0-9+/=]+` + quoting + `)?-----END ` + name
	)
	return regexp.MustCompile(`(?s)-----BEGIN ` + name + material + `.*?(-----END|$)|` + lastRows)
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
