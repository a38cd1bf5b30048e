package install

import (
	"strings"
	"testing"
)

func FuzzSourceHidesItsPassword(f *testing.F) {
	for _, password := range []string{"plain", "a%20b", "100%", "a@b", "a b", "[a]"} {
		f.Add(password)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, password string) {
		// These end the part of a URL in which a password can be.
		if strings.ContainsAny(password, "/?#") {
			t.Skip()
		}
		if got := ParseSource("https://me:"+password+"@example.com/a@b.git#v1", dir).String(); got != "https://example.com/a@b.git#v1" {
			t.Errorf("%q gives %s", password, got)
		}
	})
}
