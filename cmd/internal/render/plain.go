package render

import (
	"context"
	"fmt"
	"io"
	"strings"

	"palabre/cmd/internal/french"
	"palabre/engine"
	"palabre/engine/journal"
	"palabre/engine/text"
)

// Plain prints a run as lines of text without colour. Warnings and failures go to Stderr.
type Plain struct {
	Output
	*Lines
	Stderr io.Writer
	// French chooses the labels.
	French bool
	// Replies is the most that the run can give.
	Replies int

	// dense leaves out the blank lines between the parts of a run.
	dense bool
	// streamed is what has been printed of the reply under way.
	streamed strings.Builder
	shown    Shown
	// labelled is set when the reply to come has its heading already.
	labelled bool
	// concluded is set when the last reply needs no outcome after it: a summary, or a turn of a chat.
	concluded bool
	failure   engine.Event
	// question is the prompt of a gate that is announced and not yet shown.
	question *string
}

func (p *Plain) label(en, fr string) string { return inLanguage(p.French, en, fr) }

// name translates a name from a built-in mode.
func (p *Plain) name(english string) string {
	if p.French {
		return french.Of(english)
	}
	return english
}

func inLanguage(isFrench bool, en, fr string) string {
	if isFrench {
		return fr
	}
	return en
}

func (p *Plain) line(format string, args ...any) {
	if p.dense {
		format = strings.TrimPrefix(format, "\n")
	}
	p.Printf("%s%s\n", p.endStream(), text.Clean(fmt.Sprintf(format, args...)))
}

func (p *Plain) printError(label, message string) {
	p.Printf("%s", p.endStream())
	fmt.Fprintln(p.Stderr, label, text.Clean(message))
}

// endStream closes a line that deltas have left open.
func (p *Plain) endStream() string {
	if p.streamed.Len() == 0 {
		return ""
	}
	p.streamed.Reset()
	return "\n"
}

// Wait implements Console. It shows the question, since only the gate knows how its commands are typed.
func (p *Plain) Wait(ctx context.Context, gate *engine.Gate) (engine.Command, error) {
	if p.question != nil {
		p.line("\n%s", strings.TrimSpace(*p.question+"\n"+p.label("Waiting for one of: ", "En attente de : ")+Choices(gate)))
		p.question = nil
	}
	return p.Lines.Wait(ctx, gate)
}

// Event implements Console.
func (p *Plain) Event(e engine.Event) {
	if e.Quiet {
		return
	}
	heading := func(tag string) {
		if e.Branch != "" {
			tag += e.Branch + ": "
		}
		p.line("\n%s%s (%s)...", tag, e.Agent, e.Role)
		p.labelled = true
	}
	switch e.Type {
	case "start":
		p.header(e)
	case "turn-start":
		heading(fmt.Sprintf("[%d/%d] ", e.Turn, e.TotalTurns))
	case "ask-response-start":
		heading(fmt.Sprintf("[%d/%d] ", e.Response, e.TotalResponses))
	case "summary-start":
		heading(p.label("[Summary] ", "[Synthèse] "))
	case "chat-consultation-start":
		heading(p.label("[Opinion] ", "[Avis] "))
	case "thinking-start":
		if !p.labelled {
			heading("")
		}
	case "thinking-end":
		p.labelled = false
	case "delta":
		if !e.Structured {
			p.streamed.WriteString(e.Content)
			p.Printf("%s", text.Clean(e.Content))
		}
	case "message", "ask-response", "summary-message", "chat-message", "chat-consultation":
		p.reply(ReplyText(e))
		p.shown.Reply(e)
		p.concluded = e.Type != "message" && e.Type != "ask-response"
	case "chat-agent-changed":
		p.line(p.label("Now talking with %s (%s).", "Vous parlez maintenant avec %s (%s)."), e.Agent, e.Role)
	case "chat-agents":
		for _, agent := range e.Agents {
			p.line("- %s (%s)", agent.Name, agent.Role)
		}
	case "wait-start":
		p.question = &e.Prompt
	case "program-start":
		p.line("\n[%s] $ %s", Place(e), e.Command)
	case "program-end":
		for _, line := range ProgramOutput(e) {
			p.line("  %s", line)
		}
		p.line("[%s] %s", Place(e), ProgramEnding(e, p.French))
	case "notice":
		p.shown.Notice(e)
		p.line("%s", Message(e))
	case "warning":
		p.printError(p.label("Warning:", "Attention :"), Message(e))
	case "error":
		p.failure = e
		p.printError(p.label("Error:", "Erreur :"), Message(e))
	case "done":
		p.done(e)
	}
}

// Step implements Console.
func (*Plain) Step(engine.Step) {}

func (p *Plain) reply(content string) {
	// Deltas are a preview. When the reply turns out to be something else, it is printed whole.
	if rest, continues := strings.CutPrefix(content, strings.TrimRight(p.streamed.String(), " \n")); continues {
		p.streamed.Reset()
		p.line("%s", rest)
	} else {
		p.line("\n%s", content)
	}
}

func (p *Plain) header(e engine.Event) {
	agents := make([]string, len(e.Agents))
	for i, agent := range e.Agents {
		agents[i] = fmt.Sprintf("%s (%s, %s)", agent.Name, agent.Role, agent.Type)
	}
	separator := ", "
	if len(agents) == 2 {
		separator = " <-> "
	}
	var counts []string
	if e.Turns > 0 && p.Replies > 0 {
		counts = append(counts, fmt.Sprintf(p.label("Responses: at most %d", "Réponses : au plus %d"), p.Replies))
	}
	if e.SummaryEnabled {
		counts = append(counts, p.label("Summary: ", "Synthèse : ")+e.SummaryAgent)
	}
	counts = append(counts, fmt.Sprintf(p.label("Context: %d file(s)", "Contexte : %d fichier(s)"), e.FilesCount))
	if e.Topic != "" {
		p.line("%s%s", p.label("Subject: ", "Sujet : "), e.Topic)
	}
	p.line("%s%s", p.label("Agents: ", "Agents : "), strings.Join(agents, separator))
	p.line("%s", strings.Join(counts, " | "))
}

func (p *Plain) done(e engine.Event) {
	if result := p.shown.Result(e); e.Status == journal.Completed && (result != "" || e.ExitCode != 0 || !p.concluded) {
		p.line("\n%s", strings.TrimSpace(p.label("Outcome: ", "Issue : ")+p.name(e.Outcome)+"\n"+result))
	}
	for i, fact := range WorkFacts(e, p.French) {
		if i == 0 && !p.dense {
			p.line("")
		}
		p.line("%s%s", fact.Label, fact.Text)
	}
	if usage := usageLine(e.Usage, p.French); usage != "" {
		p.line("\n%s", usage)
	}
	if e.OutputPath != "" {
		p.line("\n%s%s", p.label("Palabre exported: ", "Export Palabre : "), e.OutputPath)
	}
	if command := ResumeCommand(e, p.failure, false); command != "" {
		p.printError(p.label("Resume with:", "Pour reprendre :"), command)
	}
}
