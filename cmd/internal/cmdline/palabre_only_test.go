package cmdline

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheMigrationPageListsWhatOnlyPalabreHas(t *testing.T) {
	page, err := os.ReadFile("../../../docs/migration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, feature := range slices.Concat(palabreOnlyFlags, palabreOnlyActions) {
		if !strings.Contains(string(page), feature.written+"`") {
			t.Errorf("docs/migration.md does not list %s", feature.written)
		}
	}
}
