package driver

import "context"

// Grants are what an agent may do besides reading. The zero value is none.
type Grants struct {
	// Edit lets it change the files of the request's Workspace, and Shell run commands there.
	Edit, Shell bool
	// Web lets it search and fetch.
	Web bool
	// MCP names the entries of Config.MCPServers whose tools it may use.
	MCP []string
}

// Names lists the grants as a mode writes them, such as "edit" and "mcp:tracker". It is nil for none.
func (g Grants) Names() (names []string) {
	if g.Edit {
		names = append(names, "edit")
	}
	if g.Shell {
		names = append(names, "shell")
	}
	if g.Web {
		names = append(names, "web")
	}
	for _, server := range g.MCP {
		names = append(names, "mcp:"+server)
	}
	return names
}

// A Granter is a Driver that honours Request.Allow. No other is ever sent a request with a grant.
type Granter interface {
	// CheckGrants fails, at no cost, unless the agent can be given the request's grants and held to them. Its error names the way out.
	// unconfined says that its commands would run outside any sandbox, which Config.UnconfinedShell has accepted.
	//
	// The request has no prompt. With a Dir, the project's settings are checked too; a Workspace then has the user's checkout for its Root, and nothing may be written there.
	CheckGrants(ctx context.Context, req Request) (unconfined bool, err error)
}

// A Workspace is the private copy of a repository that a request's Dir lies in.
type Workspace struct {
	// Root is the top of the copy.
	Root string
	// Cache is a folder outside Root for temporary files and build caches. It lasts as long as the copy.
	Cache string
	// Origin is the folder of the user's checkout that Dir stands for. The project's bans are
	// read there, since the copy lacks the untracked settings and an agent can rewrite the others.
	Origin string
}

// An MCPServer is an entry of `mcpServers` in the config file: a Command to start, or a URL.
type MCPServer struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}
