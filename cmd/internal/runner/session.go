package runner

import (
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/thlib/go-timezone-local/tzlocal"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/sessions"
	"palabre/cmd/internal/version"
	"palabre/engine"
	"palabre/engine/text"
)

// NewSession returns the facts about a run that starts at that time. cfg may be nil.
func (r Runner) NewSession(started time.Time, cfg *config.Config) (engine.Session, error) {
	language, err := config.ResolveLanguage(r.Language, cfg)
	caller := currentClient()
	session := engine.Session{
		ID: sessions.NewID(started), StartedAt: started, TimeZone: timeZone(started), Dir: r.Dir,
		Language: string(language), LanguageName: language.Name(), Version: version.String(), Client: caller.Name, ClientVersion: caller.Version,
	}
	// A config in one of the usual places is found again on resume, wherever the project has moved.
	if r.ConfigPath != "" && cfg != nil {
		session.Config = cfg.Path
	}
	return session, err
}

// A client is the program that started palabre, as exports record it.
type client struct {
	Name string
	// Version may be empty.
	Version string
}

// currentClient reads PALABRE_CLIENT and PALABRE_CLIENT_VERSION.
func currentClient() client {
	name := label(os.Getenv("PALABRE_CLIENT"))
	if name == "" {
		return client{Name: "direct-cli"}
	}
	return client{Name: name, Version: label(os.Getenv("PALABRE_CLIENT_VERSION"))}
}

func label(value string) string {
	const longest = 128
	runes := []rune(strings.TrimSpace(strings.Join(strings.FieldsFunc(text.Clean(value), unicode.IsControl), "")))
	return string(runes[:min(len(runes), longest)])
}

// timeZone is the IANA name of now's zone or, when the system has none, its offset.
func timeZone(now time.Time) string {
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
