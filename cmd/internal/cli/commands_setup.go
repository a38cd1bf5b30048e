package cli

// setupCommands are the set-up and catalog commands.
type setupCommands struct {
	Init      initCmd      `cmd:"" aliases:"setup" help:"Write a config from the agents found on this machine."`
	Config    configCmd    `cmd:"" help:"Show or change the settings."`
	Agents    agentsCmd    `cmd:"" aliases:"agent" help:"List the agents and whether each can run."`
	AgentRole agentRoleCmd `cmd:"" help:"Store the role of an agent."`
	Presets   presetsCmd   `cmd:"" aliases:"preset" help:"List the presets and whether each can run."`
	History   historyCmd   `cmd:"" aliases:"historique" help:"List the latest exports."`
	Context   contextCmd   `cmd:"" help:"Preview the files that --context would send."`
	Doctor    doctorCmd    `cmd:"" help:"Check the config and the agents, and say how to fix what is wrong."`
	Skill     skillCmd     `cmd:"" help:"Teach Claude Code or Codex to call palabre."`
	Update    updateCmd    `cmd:"" help:"Say how to upgrade."`
}
