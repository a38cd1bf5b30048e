package spec

import (
	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/types"
)

// An Ask calls one agent, or one for each item of a list.
type Ask struct {
	Agent         *eval.Expr
	Trailer       *Schema
	Require       []Requirement
	Repair, Retry int
	// Unrecorded keeps the replies out of the transcript.
	Unrecorded bool
	Allow      []Grant
	// Thread has no name for an ask that stands alone.
	Thread Ref
	// Idempotent says that a call which can reach the world is safe to make again.
	Idempotent bool
	// NoProjectInstructions is `projectInstructions: false`.
	NoProjectInstructions bool
}

const (
	defaultRepairs = 2
	maxAttempts    = 10
)

func (p *parser) ask(n *source.Node) *Ask {
	ask := &Ask{
		Agent:   p.expr(n.Get("ask")),
		Trailer: p.schema(n.Get("trailer")),
		Require: p.requirements(n.Get("require"), replyRequirementKeys),
		Retry:   p.Int(n.Get("retry"), "retry", 0, maxAttempts, 0),
	}
	ask.NoProjectInstructions = !p.Bool(n.Get("projectInstructions"), "projectInstructions", true)
	p.askRights(ask, n)
	checked := n.Get("output") != nil || ask.Require != nil
	if checked {
		ask.Repair = p.Int(n.Get("repair"), "repair", 0, maxAttempts, defaultRepairs)
	}
	for _, pair := range n.Pairs {
		switch key := pair.Key.Text; {
		case key == "repair" && !checked:
			p.Errorf(pair.Key.Pos, source.RuleMisplacedKey, "repair goes with output or require, which this phase does not have")
		case key == "trailer" && n.Get("output") != nil:
			p.Errorf(pair.Key.Pos, source.RuleMisplacedKey, "output makes the whole reply JSON, which leaves no prose for a trailer to close; keep one")
		case key == "trailer" && !ask.Trailer.Type.Is(types.Object):
			p.Errorf(pair.Value.Pos, source.RuleBadSchema, "a trailer is an object, not %s", ask.Trailer.Type)
		}
	}
	return ask
}

// RelayFields are the keys of a relay, with their types.
var RelayFields = types.Fields{
	"from": types.Text.OrNil(), "to": types.Text, "subject": types.Text.OrNil(),
	"task": types.EnumOf("consult", "review").OrNil(), "pr": types.Text.OrNil(), "open": types.Boolean.OrNil(),
}

func (p *parser) relay(n *source.Node) []Assignment {
	if !p.Fields(n, "relay", types.ObjectOf(RelayFields).FieldNames()...) {
		return nil
	}
	p.Required(n, "relay", "to")
	return p.assignments(n, "relay")
}

// A Call runs another mode.
type Call struct {
	Ref
	// Mode is nil when it could not be read.
	Mode *Mode
	With []Assignment
	// WithUnread is set when `with` has been reported as unreadable.
	WithUnread bool
}

func (p *parser) call(n *source.Node) *Call {
	call := &Call{Ref: p.ref(n.Get("call"), "call"), With: p.assignments(n.Get("with"), "with")}
	if with := n.Get("with"); with != nil {
		call.WithUnread = with.Broken || with.Kind != source.Map && !with.IsNull()
	}
	if call.Name != "" {
		call.Mode = p.callee(call.Ref)
	}
	return call
}

// An End finishes the run.
type End struct {
	Success, Export bool
	Result          *eval.Expr
	ExitCode        int
}

func (p *parser) end(n *source.Node) *End {
	how := p.String(n.Get("end"), "end")
	if how != "" && how != "success" && how != "failure" {
		p.Errorf(n.Get("end").Pos, source.RuleBadValue, "end must be success or failure, not %q", how)
	}
	end := &End{Success: how != "failure", Result: p.expr(n.Get("result")), Export: p.Bool(n.Get("export"), "export", true)}
	if !end.Success {
		end.ExitCode = 1
	}
	// Higher codes mean a missing program or a signal to a shell.
	end.ExitCode = p.Int(n.Get("exitCode"), "exitCode", 0, 125, end.ExitCode)
	return end
}
