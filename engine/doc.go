// Package engine loads modes and runs them.
//
// A mode is a graph of phases, written in YAML. [Loader.Mode] parses and checks one,
// [Mode.Plan] fills its inputs and seats, and [Plan.Run] interprets it:
//
//	mode, diagnostics := engine.Loader{}.Mode("refine.yaml")
//	plan, err := mode.Plan(engine.Options{Inputs: inputs, Seats: seats, Agents: agents})
//	report, err := plan.Run(ctx, new(journal.Journal), engine.Host{Ask: drivers.Ask})
//
// The interpreter is a deterministic function of the mode, the plan and the journal. Each contact
// with the world is an effect that it hands to the [Host], and whose result it appends to the
// journal before showing it. So [Restore] followed by Run replays what is stored and carries on at
// the first effect without a result, and [Inspect] does the same but stops there.
package engine
