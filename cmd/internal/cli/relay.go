package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"palabre/cmd/internal/config"
	"palabre/engine/relay"
	"palabre/engine/text"
)

const relayHelp = `Usage: palabre relay --from AGENT:UUID --to AGENT:UUID "message" [flags]
       palabre relay list [--limit N] [--json]
       palabre relay allow-repo OWNER/REPO

Send one message to a Claude Code or Codex conversation, and print its reply.
The conversation must be closed, and answers read-only. Nothing is ever sent twice.

Flags:
  --to AGENT:UUID        The conversation to ask. "palabre relay list" shows them.
  --from AGENT:UUID      Who is asking; only a label.
  --message-file FILE    Read the message from a file.
  --subject TEXT         One line that heads the message.
  --timeout SECONDS      From 10 to 3600 (default 600).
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
	Args []string `arg:"" optional:""`
}

func (c relayCmd) Run(ctx context.Context, a *app) error {
	args, err := parseStrict(c.Args,
		[]string{"from", "to", "message-file", "subject", "timeout", "task", "pr", "config"},
		[]string{"open", "no-export", "trust-config"})
	args.apply(a.flags)
	if args.has("help") {
		_, err := io.WriteString(a.stdout, relayHelp)
		return err
	}
	if len(args.words) > 0 && !args.has("to") && !args.has("from") { // with either, the word is a message
		switch args.words[0] {
		case "list":
			return a.listConversations(c.Args)
		case "allow-repo":
			return a.allowRepo(ctx, c.Args)
		}
	}
	var req relay.Request
	if err == nil {
		req, err = relayRequest(args)
	}
	if err != nil {
		return a.printRelay(relayRefusal(err))
	}

	started := a.now()
	var cfg *config.Config
	result := relay.Send(ctx, req, a.relayLoader(a.flags.Config, &cfg))
	if result.Nonce != "" && !args.has("no-export") {
		if path, err := a.exportRelay(cfg, req, result, started); err != nil {
			fmt.Fprintln(a.stderr, "Warning:", text.Clean(err.Error()))
		} else {
			result.ExportPath = &path
		}
	}
	return a.printRelay(result)
}

func relayRequest(args strictArgs) (relay.Request, error) {
	req := relay.Request{
		From: args.flags["from"], To: args.flags["to"], Subject: args.flags["subject"],
		Task: args.flags["task"], PR: args.flags["pr"], Open: args.has("open"),
	}
	if err := args.require("to", "from"); err != nil {
		return req, fmt.Errorf("%w; `palabre relay list` shows the references of recent conversations", err)
	}
	seconds, err := args.number("timeout", minRelayTimeout, maxRelayTimeout)
	if err != nil {
		return req, err
	}
	req.Timeout = time.Duration(seconds) * time.Second
	switch words, inFile := len(args.words), args.has("message-file"); {
	case words > 1:
		return req, errors.New("the message must be one argument; put it in quotes")
	case words == 1 && inFile:
		return req, errors.New("give a message or --message-file, not both")
	case words == 1:
		req.Message = args.words[0]
	case inFile:
		req.Message, err = readMessage(args.flags["message-file"])
	case req.Task == "":
		return req, errors.New("give a message, or --message-file")
	}
	if err == nil && req.Task == "review" && args.has("trust-config") {
		err = relay.Invalid("invalid-pr", "a review needs a config that is already trusted; leave out --trust-config")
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

// relayLoader reads the config at path afresh for each call, and leaves the last good one in loaded.
func (a *app) relayLoader(path string, loaded **config.Config) relay.Loader {
	return func() (relay.Config, error) {
		cfg, err := a.strictConfig(path)
		if _, untrusted := errors.AsType[*config.UntrustedError](err); untrusted {
			return relay.Config{}, relay.Invalid("config-untrusted", "%v", err)
		} else if err != nil {
			return relay.Config{}, err
		}
		*loaded = cfg
		return relay.Config{
			Agents: cfg.Agents, Revision: string(cfg.Data),
			AllowedTasks: cfg.Relay.AllowedTasks, ReviewRepositories: cfg.Relay.ReviewRepositories,
		}, nil
	}
}

// printRelay keeps stdout for the reply alone, or for the one JSON object.
func (a *app) printRelay(result relay.Result) error {
	if a.flags.JSON {
		if err := a.printJSON(result); err != nil {
			return err
		}
		return exitCode(result.ExitCode)
	}
	if result.Reply != "" {
		fmt.Fprintln(a.stdout, strings.TrimSuffix(text.Clean(result.Reply), "\n"))
	}
	fmt.Fprint(a.stderr, text.Clean(relayOutcome(result)))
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
		relay.DeliveryUnknown:  "; look for " + r.Nonce + " in the conversation before sending again",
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
