package relay

import (
	"cmp"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"palabre/engine/driver"
	"palabre/engine/relay/internal/history"
)

// DefaultTimeout applies to a Request without a Timeout.
const DefaultTimeout = 10 * time.Minute

// A Request is one message to send.
type Request struct {
	// From and To are written <agent>:<uuid>. From is only a label, and may be empty.
	From, To string
	// Message may be empty for a review.
	Message, Subject string
	// Task is empty, or "review" with the URL of a pull request in PR.
	Task, PR string
	// Open addresses a Codex conversation that somebody has open, in place of a closed one.
	Open    bool
	Timeout time.Duration
	// OptionPrefix stands before "open", "task" and "pr" where a message advises changing them: "--" on a command line.
	OptionPrefix string
}

func (r Request) option(name string) string { return cmp.Or(r.OptionPrefix, "the option ") + name }

// A Config is what the user allows.
type Config struct {
	// Agents are the possible targets. Only their Name, Type and Command are read.
	Agents []driver.Config
	// AllowedTasks must hold "review", and ReviewRepositories "owner/repo" or "owner/*", for a review.
	AllowedTasks, ReviewRepositories []string
	// Revision changes whenever the config does. A review is not posted after a change.
	Revision string
}

// A Loader returns the config as it is now. An error that is not an *Error is reported as config-unavailable.
type Loader func() (Config, error)

// ParseRef reads <agent>:<uuid>.
func ParseRef(s string) (Ref, error) {
	ref, err := parseRef(s)
	if err != nil {
		return Ref{}, err
	}
	return ref, nil
}

func parseRef(s string) (Ref, *Error) {
	agent, session, found := strings.Cut(s, ":")
	session = strings.ToLower(session)
	const help = "`palabre relay list` shows the references of recent conversations"
	switch {
	case !found || !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`).MatchString(agent):
		return Ref{}, Invalid(invalidArguments, "%q is not <agent>:<uuid>; %s", s, help)
	case !history.IsID(session):
		return Ref{}, Invalid("invalid-session-id", "%q does not end in a UUID; %s", s, help)
	}
	return Ref{Agent: agent, Session: session}, nil
}

const (
	invalidArguments = "invalid-arguments"
	maxSubject       = 200
)

// parse checks all that can be checked without reading a file.
func (x *exchange) parse() *Error {
	var from *Ref
	if x.req.From != "" {
		sender, err := parseRef(x.req.From)
		if err != nil {
			return err
		}
		from = &sender
	}
	to, err := parseRef(x.req.To)
	if err != nil {
		return err
	}
	x.result.From, x.result.To = from, &Target{Ref: to}
	if err := checkSubject(x.req.Subject); err != nil {
		return err
	}
	x.result.Subject = x.req.Subject
	if err := x.parseTask(); err != nil {
		return err
	}
	switch {
	case strings.TrimSpace(x.req.Message) == "" && x.pull == nil:
		return Invalid(invalidArguments, "the message is blank")
	case !utf8.ValidString(x.req.Message):
		return Invalid(invalidArguments, "the message is not UTF-8 text")
	}
	return x.checkSize()
}

func checkSubject(subject string) *Error {
	hidden := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }
	visible := strings.TrimSpace(subject) != "" && utf8.ValidString(subject) && !strings.ContainsFunc(subject, hidden)
	if subject != "" && (!visible || utf8.RuneCountInString(subject) > maxSubject) {
		return Invalid(invalidArguments, "the subject must be one line of at most %d visible characters", maxSubject)
	}
	return nil
}
