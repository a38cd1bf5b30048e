package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/export"
	"palabre/engine/relay"
	"palabre/engine/text"
)

const relayHelp = `Usage: palabre relay --to AGENT:UUID "message" [flags]
       palabre relay list [--limit N] [--json]
       palabre relay allow-repo OWNER/REPO

Send one message to a Claude Code or Codex conversation, and print its reply.
The conversation must be closed, and answers read-only. Nothing is ever sent twice.

Flags:
  --to AGENT:UUID        The conversation to ask. "palabre relay list" shows them.
  --from AGENT:UUID      Who is asking; only a label, and optional.
  --message-file FILE    Read the message from a file.
  --subject TEXT         One line that heads the message.
  --timeout SECONDS      From 10 to 3600 (default 600).
  --background           Reach a conversation that is closed. This is the default.
  --open                 Reach a Codex conversation that is open. It keeps its own permissions.
  --task review --pr URL Review a GitHub pull request, and post the reply as a comment.
  --json                 Print one relay-result object, whatever happens.
  --no-export            Write no Markdown record.
  --config FILE          Config file to use. It must be trusted.
  --trust-config         Trust the config as it is now, then carry on.
  --language LANG        Language of the export, such as en or fr.

Send again only when the delivery is "not-delivered".
`

// The bounds of --timeout, in seconds.
const minRelayTimeout, maxRelayTimeout = 10, 3600

type relayCmd struct {
	Send      relaySendCmd  `cmd:"" default:"withargs" hidden:"" strict:"config,trust-config"`
	List      relayListCmd  `cmd:"" strict:"config" help:"List recent conversations."`
	AllowRepo relayAllowCmd `cmd:"" strict:"config" help:"Let relayed reviews be posted on a repository."`
}

func (relayCmd) usage() string { return relayHelp }

func (relayCmd) refuse(a *app, line *cmdline.Line, err error) error {
	if line.Command.Name == "allow-repo" {
		return a.refuseAllowRepo(err)
	}
	return a.refuseRelay(err, line.Given("open"))
}

// refuseRelay prints the result of a message that never got as far as relay.Send.
func (a *app) refuseRelay(err error, open bool) error {
	refusal := relayRefusal(err)
	if open {
		refusal.Mode = "open"
	}
	return a.printRelay(refusal)
}

type relaySendCmd struct {
	Message []string `arg:"" optional:""`

	To          string `placeholder:"AGENT:UUID" help:"The conversation to ask."`
	From        string `placeholder:"AGENT:UUID" help:"Who is asking; only a label."`
	MessageFile string `placeholder:"FILE" help:"Read the message from a file."`
	Subject     string `placeholder:"TEXT" help:"One line that heads the message."`
	Timeout     string `placeholder:"SECONDS" help:"From 10 to 3600."`
	Background  bool   `help:"Reach a conversation that is closed; the default."`
	Open        bool   `help:"Reach a Codex conversation that is open."`
	Task        string `placeholder:"TASK" help:"With review, review a pull request."`
	PR          string `name:"pr" placeholder:"URL" help:"The pull request to review."`
	NoExport    bool   `help:"Write no Markdown record."`
}

func (c relaySendCmd) Run(ctx context.Context, a *app) error {
	req, err := c.request()
	if err == nil && req.Task == "review" && a.TrustAll {
		err = relay.Invalid("invalid-pr", "a review needs a config that is already trusted; leave out --trust-config")
	}
	if err != nil {
		return a.refuseRelay(err, c.Open)
	}
	started := a.Now()
	var cfg *config.Config
	req.OptionPrefix = "--"
	result := relay.Send(ctx, req, a.RelayLoader(a.ConfigPath, &cfg))
	if result.Nonce != "" && !c.NoExport {
		language, _ := config.ResolveLanguage(a.Language, cfg) // a bad setting must not cost the record
		record := export.OfRelay(req, result, started, language.Interface() == "fr")
		if path, err := export.Write(cfg.OutputPath(a.Dir), record, a.Now()); err != nil {
			a.Warnf("%v", err)
		} else {
			result.ExportPath = &path
		}
	}
	return a.printRelay(result)
}

func (c relaySendCmd) request() (relay.Request, error) {
	req := relay.Request{From: c.From, To: c.To, Subject: c.Subject, Task: c.Task, PR: c.PR, Open: c.Open}
	if err := required("to", c.To); err != nil {
		return req, fmt.Errorf("%w; `palabre relay list` shows the references of recent conversations", err)
	}
	if c.Background && c.Open {
		return req, errors.New("--background is for a closed conversation and --open for an open one; give only one of them")
	}
	seconds, err := wholeNumber("timeout", c.Timeout, minRelayTimeout, maxRelayTimeout)
	if err != nil {
		return req, err
	}
	req.Timeout = time.Duration(seconds) * time.Second
	switch words := len(c.Message); {
	case words > 1:
		return req, errors.New("the message must be one argument; put it in quotes")
	case words == 1 && c.MessageFile != "":
		return req, errors.New("give a message or --message-file, not both")
	case words == 1:
		req.Message = c.Message[0]
	case c.MessageFile != "":
		req.Message, err = readMessage(c.MessageFile)
	case req.Task == "":
		return req, errors.New("give a message, or --message-file")
	}
	return req, err
}

func readMessage(path string) (string, error) {
	const farTooLarge = 1 << 20 // in any encoding
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("--message-file: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, farTooLarge))
	if len(data) == farTooLarge {
		return "", relay.Invalid("message-too-large", "%s is far larger than a message can be; name it in the message, for the target to read", path)
	}
	var message string
	if err == nil {
		message, err = text.Decode(data)
	}
	if err != nil {
		return "", fmt.Errorf("--message-file %s: %w", path, err)
	}
	return message, nil
}

func relayRefusal(err error) relay.Result {
	refusal, ok := errors.AsType[*relay.Error](err)
	if !ok {
		refusal = relay.Invalid("invalid-arguments", "%v", err)
	}
	return relay.Refused(refusal)
}

// printRelay keeps stdout for the reply alone, or for the one JSON object.
func (a *app) printRelay(result relay.Result) error {
	if a.JSON {
		if err := a.PrintJSON(result); err != nil {
			return err
		}
		return exitCode(result.ExitCode)
	}
	if result.Reply != "" {
		fmt.Fprintln(a.Out, strings.TrimSuffix(text.Clean(result.Reply), "\n"))
	}
	fmt.Fprint(a.Err, text.Clean(relayOutcome(result)))
	return exitCode(result.ExitCode)
}

// relayOutcome tells a person what happened, and whether to send again.
func relayOutcome(r relay.Result) string {
	var b strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, "%s: %s\n", label, value)
		}
	}
	status := string(r.Status)
	if r.Error != nil {
		line("Error", r.Error.Message)
		if r.Error.Reason != "" {
			status += " (" + r.Error.Reason + ")"
		}
	}
	line("Status", status)
	line("Delivery", string(r.Delivery.Status)+map[relay.DeliveryStatus]string{
		relay.NotDelivered:     "; it is safe to send again",
		relay.PersistedNoReply: "; the message is in the conversation, and sending again would duplicate it",
		relay.DeliveryUnknown:  "; look for " + cmp.Or(r.Nonce, "the message") + " in the conversation before sending again",
	}[r.Delivery.Status])
	if r.Task != nil {
		line("Publication", strings.TrimSpace(r.Task.Publication+" "+r.Task.ReviewURL))
	}
	line("Remedy", r.Remedy)
	line("Warning", r.Warning)
	if r.ExportPath != nil {
		line("Export", *r.ExportPath)
	}
	return b.String()
}
