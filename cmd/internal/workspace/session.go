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

// A Session says when and where a run takes place.
type Session struct {
	// StartedAt is in UTC, with milliseconds.
	StartedAt string `json:"startedAt"`
	LocalDate string `json:"localDate"`
	// TimeZone is an IANA name or, when the system has none, an offset.
	TimeZone string `json:"timeZone"`
	Cwd      string `json:"cwd"`
}

// NewSession describes a run that starts at now, in now's own zone.
func NewSession(now time.Time, dir string) Session {
	return Session{
		StartedAt: now.UTC().Format("2006-01-02T15:04:05.000Z"),
		LocalDate: now.Format(time.DateOnly),
		TimeZone:  zoneName(now),
		Cwd:       dir,
	}
}

func zoneName(now time.Time) string {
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
