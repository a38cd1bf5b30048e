package workspace

import (
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/thlib/go-timezone-local/tzlocal"

	"palabre/engine/text"
)

// A Client is the program that started palabre, as exports record it.
type Client struct {
	Name string
	// Version may be empty.
	Version string
}

// CurrentClient reads PALABRE_CLIENT and PALABRE_CLIENT_VERSION.
func CurrentClient() Client {
	name := label(os.Getenv("PALABRE_CLIENT"))
	if name == "" {
		return Client{Name: "direct-cli"}
	}
	return Client{Name: name, Version: label(os.Getenv("PALABRE_CLIENT_VERSION"))}
}

func label(value string) string {
	const longest = 128
	runes := []rune(strings.TrimSpace(strings.Join(strings.FieldsFunc(text.Clean(value), unicode.IsControl), "")))
	return string(runes[:min(len(runes), longest)])
}

// TimeZone is the IANA name of now's zone or, when the system has none, its offset.
func TimeZone(now time.Time) string {
	name := now.Location().String()
	if name == "Local" {
		name, _ = tzlocal.LocalTZ() // the offset stands in
	}
	if _, inDatabase, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = inDatabase
	}
	switch _, offset := now.Zone(); {
	case name != "" && name != "Etc/UTC":
		return name
	case offset == 0:
		return "UTC"
	}
	return now.Format("-07:00")
}
