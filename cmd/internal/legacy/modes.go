package legacy

import "palabre/engine"

// The names that Palabre's contract and the built-in modes have in common.
const (
	debateMode   = "debate"
	askMode      = "ask"
	summaryPhase = "summary"

	// DefaultMode runs when nothing names a mode.
	DefaultMode = debateMode
	// ChatMode is the mode to which the home screen's /chat hands a result over.
	ChatMode = "chat"
	// MissionMode is the mode of the mission command.
	MissionMode = "mission"
)

// FlagModes are the modes whose flags Palabre takes before the command word.
var FlagModes = []string{debateMode, askMode}

// SlashAliases returns the other words by which Palabre's home screen switches to a mode.
func SlashAliases(mode string) []string {
	if mode == debateMode {
		return []string{"debat", "débat"}
	}
	return nil
}

// ExportSlug is the word in an export's name when the subject gives none.
func ExportSlug(mode string) string {
	switch mode {
	case debateMode, askMode:
		return "debat"
	case ChatMode:
		return "conversation"
	}
	return "run"
}

// Pair returns the agents that a preset puts in the two seats of a debate. Either may be empty.
func Pair(preset *engine.Preset) (agentA, agentB string) {
	seats := preset.Seats()
	for _, pick := range seats["a"] {
		agentA = pick.Agent
	}
	for _, pick := range seats["b"] {
		agentB = pick.Agent
	}
	return agentA, agentB
}

// SharedFlagsMark is the flag that makes a mode accept all the shared flags, and ignore those that it lacks.
// Palabre's Debate, Ask and Chat accept each other's.
const SharedFlagsMark = "agent-a"

// The shared flags that take no value, one value, and a list.
var (
	SharedSwitches = []string{"no-summary", "no-early-stop"}
	SharedOptions  = []string{"agent-b", "model-b", "role-b", "ask-role", "summary-agent", "summary-model", "turns", "t"}
	SharedLists    = []string{"agents"}
)
