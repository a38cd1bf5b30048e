package legacy

import "palabre/engine"

// A DryRun is the document of `--dry-run --json`.
type DryRun struct {
	V             int            `json:"v"`
	Type          string         `json:"type"`
	ConfigPath    *string        `json:"configPath"`
	ConfigTrusted bool           `json:"configTrusted"`
	Mode          string         `json:"mode"`
	Agents        []engine.Agent `json:"agents"`
	Summary       struct {
		Enabled bool    `json:"enabled"`
		Agent   *string `json:"agent"`
	} `json:"summary"`
	Context struct {
		Files    []string `json:"files"`
		Warnings []string `json:"warnings"`
	} `json:"context"`
	Limits struct {
		Turns              int  `json:"turns"`
		RequestedResponses *int `json:"requestedResponses"`
		MaxCalls           *int `json:"maxCalls"`
	} `json:"limits"`
	OutputDir string                   `json:"outputDir"`
	Workspace *engine.PlannedWorkspace `json:"workspace,omitempty"`
	Grants    []engine.PlannedGrant    `json:"grants,omitempty"`
	Programs  []engine.PlannedProgram  `json:"programs,omitempty"`
	Fallbacks []engine.PlannedFallback `json:"fallbacks,omitempty"`
	Rerun     *engine.PlannedRerun     `json:"rerun,omitempty"`
	Warnings  []string                 `json:"warnings,omitempty"`
}

// SchemaName implements schemas.Document.
func (DryRun) SchemaName() string { return "dry-run" }

// NewDryRun fills in all that the plan tells. The config, the warnings and the folder are left to the caller.
func NewDryRun(plan *engine.Plan) (DryRun, error) {
	start, err := plan.Start()
	if err != nil {
		return DryRun{}, err
	}
	doc := DryRun{V: 1, Type: "dry-run", Mode: start.Mode, Agents: start.Agents, Workspace: plan.Workspace(), Grants: plan.Grants(), Programs: plan.Programs()}
	doc.Fallbacks, doc.Rerun = plan.Fallbacks(), plan.Rerun()
	setup := plan.Setup()
	doc.Summary.Enabled = start.SummaryEnabled
	// Clients read the summary's agent even when it is switched off.
	if agents := setup.Seats[summaryPhase]; len(agents) > 0 {
		doc.Summary.Agent = &agents[0].Name
	}
	doc.Context.Files, doc.Context.Warnings = []string{}, []string{}
	for _, file := range setup.Files {
		doc.Context.Files = append(doc.Context.Files, file.Path)
	}
	limits := plan.Limits()
	doc.Limits.Turns = start.Turns
	if limits.Replies >= 0 {
		doc.Limits.RequestedResponses = &limits.Replies
	}
	if limits.Calls >= 0 {
		doc.Limits.MaxCalls = &limits.Calls
	}
	return doc, nil
}
