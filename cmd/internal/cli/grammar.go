package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/terminal"
)

// grammar is the root of kong's model. newParser adds the commands to it.
type grammar struct {
	Flags globalFlags `embed:"" group:"Global flags"`
}

// A command is a first word of the command line. One that the checker does not reserve
// gives way to a user's mode or preset of its name.
type command struct {
	name, alias, help string
	// fields points to the struct in which kong finds the flags, the arguments and the Run method.
	fields any
	// tags are kong's. Package cmdline explains mode and strict, and events marks a command whose failure to start is also an event.
	tags string
}

// A commandGroup is a section of the help.
type commandGroup struct {
	title    string
	commands []command
}

func commandGroups() []commandGroup {
	return []commandGroup{
		{"Run", []command{
			{name: "run", fields: &runCmd{}, tags: "mode events", help: "Run a mode: --mode, else the config's, else debate. The word is optional."},
			{name: "ask", fields: &struct{}{}, tags: "mode", help: "Put one question to several agents, side by side."},
			{name: "chat", fields: &struct{}{}, tags: "mode", help: "Talk with one agent, and consult others."},
			{name: "resume", fields: &resumeCmd{}, tags: "events", help: "Carry on a stored run, repeating no finished call."},
			{name: "rerun", fields: &rerunCmd{}, tags: "events", help: "Run a stored run again from one phase on, with its mode as it is now."},
			{name: "sessions", fields: &sessionsCmd{}, help: "List or delete stored runs."},
			{name: "show", fields: &showCmd{}, help: "Print a stored run."},
			{name: "apply", fields: &applyCmd{}, help: "Bring the work of a run into your checkout, all or nothing."},
			{name: "demo", fields: &demoCmd{}, tags: "events", help: "Watch a debate between scripted agents; it needs nothing installed."},
			{name: "new", fields: &newCmd{}, help: "Fill in a mode with a form, then run it or save it as a preset."},
		}},
		{"Existing conversations", []command{
			{name: "relay", fields: &relayCmd{}, tags: "strict", help: "Send one message to a Claude Code or Codex conversation, and print its reply."},
			{name: "mission", fields: &missionCmd{}, tags: "strict", help: "Keep an objective and a budget around relayed messages, one step at a time."},
		}},
		{"Write modes", []command{
			{name: "validate", fields: &validateCmd{}, help: "Check modes, presets, test and eval files and configs, and run nothing."},
			{name: "graph", fields: &graphCmd{}, help: "Draw the phases of a mode and the routes between them."},
			{name: "schema", fields: &schemaCmd{}, help: "List the bundled JSON Schemas, or print one."},
			{name: "modes", fields: &modesCmd{}, help: "List the modes, print one, start your own, or add those of others."},
			{name: "test", fields: &testCmd{}, help: "Run the tests of modes, with scripted replies and no agent."},
			{name: "eval", fields: &evalCmd{}, help: "Run variants of a mode on your cases, and compare their answers and their cost."},
		}},
		{"Set up and look around", []command{
			{name: "init", alias: "setup", fields: &initCmd{}, help: "Write a config from the agents found on this machine."},
			{name: "config", fields: &configCmd{}, help: "Show or change the settings."},
			{name: "agents", alias: "agent", fields: &agentsCmd{}, help: "List the agents and whether each can run."},
			{name: "agent-role", fields: &agentRoleCmd{}, help: "Store the role of an agent."},
			{name: "presets", alias: "preset", fields: &presetsCmd{}, help: "List the presets and whether each can run."},
			{name: "history", alias: "historique", fields: &historyCmd{}, help: "List the latest exports."},
			{name: "context", fields: &contextCmd{}, help: "Preview the files that --context would send."},
			{name: "doctor", fields: &doctorCmd{}, help: "Check the config and the agents, and say how to fix what is wrong."},
			{name: "skill", fields: &skillCmd{}, help: "Teach Claude Code or Codex to call palabre."},
			{name: "update", fields: &updateCmd{}, help: "Say how to upgrade."},
		}},
		{"For other programs", []command{
			{name: "mcp", fields: &mcpCmd{}, help: "Serve the modes as MCP tools on stdin and stdout."},
			{name: "lsp", fields: &lspCmd{}, help: "Serve an editor as its language server, on stdin and stdout."},
			{name: "completion", fields: &completionCmd{}, help: "Print the completion script for bash, zsh or fish."},
		}},
		{"", []command{
			// No mode can have a name that starts with _.
			{name: "__complete", fields: &completeCmd{}, tags: "hidden"},
			{name: "version", fields: &versionCmd{}, help: "Print the version."},
		}},
	}
}

const tagEvents = "events"

const description = `Run debates, questions, reviews, code changes and your own workflows on the AI agents you already have.

  palabre codex-claude "Should we add a cache?"
  palabre ask "Which queue should we use?" --agents codex claude
  palabre implement "Add a --verbose flag" --check "go test ./..."
  palabre <mode> "subject"    "palabre modes" lists them; each has its own --help`

// newParser builds the grammar for one command line. kong takes 3 ms to read the flags of
// all the commands, so a command that the line cannot name gets only its name and its help.
func newParser(g *grammar, args cmdline.Args, out terminal.Terminal) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name("palabre"), kong.Description(description), kong.Writers(out.Out, out.Err),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.Help(printHelp), kong.Vars{"id": `A run's id from "palabre sessions", the start of one, or "last".`},
	}
	for _, group := range commandGroups() {
		for _, c := range group.commands {
			tags := strings.Fields(c.tags)
			if c.alias != "" {
				tags = append(tags, fmt.Sprintf("aliases:%q", c.alias))
			}
			if !slices.Contains(tags, cmdline.TagMode) && !args.MayName(c.name) && !args.MayName(c.alias) {
				c.fields = &struct{}{}
			}
			options = append(options, kong.DynamicCommand(c.name, c.help, group.title, c.fields, tags...))
		}
	}
	return kong.New(g, options...)
}

func printHelp(options kong.HelpOptions, parsed *kong.Context) error {
	// kong would list the global flags before the command's own.
	if command, root := parsed.Selected(), parsed.Model; command != nil {
		command.Flags = append(command.Flags, root.Flags...)
		root.Flags = nil
	}
	// Without an error, kong would end the process.
	return cmp.Or(kong.DefaultHelpPrinter(options, parsed), error(exitCode(0)))
}

// A strictCommand has a help text of its own, and reports a bad command line in its own format.
type strictCommand interface {
	usage() string
	refuse(a *app, line *cmdline.Line, err error) error
}
