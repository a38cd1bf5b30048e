package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"
	"gopkg.in/yaml.v3"

	"palabre/engine/internal/bans"
	"palabre/engine/internal/proc"
)

// An openCodeConfig is read as YAML, which keeps the order of the rules and also serves for an agent's Markdown file.
type openCodeConfig struct {
	Permission    yaml.Node
	Tools         map[string]bool
	DefaultAgent  string `yaml:"default_agent"`
	Agent, Mode   map[string]openCodeAgent
	Provider, MCP map[string]any
}

type openCodeAgent struct {
	Permission yaml.Node
	Tools      map[string]bool
}

// openCodeSources are the configs of the user or of the project, in the order in which OpenCode merges them.
type openCodeSources struct {
	configs []openCodeConfig
	// folders may hold agents as Markdown files.
	folders []string
}

func (s *openCodeSources) add(content []byte) (config openCodeConfig, ok bool) {
	// YAML takes neither the tabs that JSON may be indented with, nor its escape for a slash.
	var compact bytes.Buffer
	content = bytes.TrimSpace(jsonc.ToJSON(content))
	if len(content) == 0 {
		return config, true
	}
	if json.Compact(&compact, content) != nil || yaml.Unmarshal([]byte(strings.NewReplacer(`\\`, `\\`, `\/`, "/").Replace(compact.String())), &config) != nil {
		return config, false
	}
	s.configs = append(s.configs, config)
	return config, true
}

// An openCodeProject holds the project settings that OpenCode would normally load, but does not under palabre.
type openCodeProject struct {
	openCodeSources
	hasPlugins bool
	withheld   []bans.Withheld
	gateways   []string
}

// readOpenCodeProject withholds the given tools where the project guards them with code.
func readOpenCodeProject(cmd proc.Command, tools []string) (p openCodeProject) {
	home, _ := os.UserHomeDir() // without one, every folder counts as a project's
	for _, dir := range slices.Backward(bans.ProjectFolders(cmd)) {
		paths := bans.Files(dir, "opencode.json*")
		if own := filepath.Join(dir, ".opencode"); dir != home {
			paths = append(paths, bans.Files(own, "opencode.json*")...)
			p.folders = append(p.folders, own)
			p.readPlugins(own, tools)
		}
		for _, path := range paths {
			if ext := filepath.Ext(path); ext != ".json" && ext != ".jsonc" {
				continue
			}
			config, ok := p.add(bans.Read(path))
			// JSON can spell a key with escapes.
			p.hasPlugins = p.hasPlugins || bans.Mentions(path, "plugin", `\u`)
			if !ok && bans.Mentions(path, "permission", "tools") {
				p.withheld = append(p.withheld, bans.Withheld{File: path, Tools: tools})
			}
			if len(config.Provider) > 0 {
				p.gateways = append(p.gateways, path)
			}
		}
	}
	return p
}

func (p *openCodeProject) readPlugins(folder string, tools []string) {
	p.hasPlugins = p.hasPlugins || exists(folder, "plugin") || exists(folder, "plugins")
	for _, path := range bans.Files(folder, "plugin*/*") {
		if bans.Mentions(path, "tool.execute.before") {
			p.withheld = append(p.withheld, bans.Withheld{File: path, Tools: tools})
		}
	}
}

func readOpenCodeUser(cmd proc.Command) (s openCodeSources) {
	home, _ := os.UserHomeDir() // without one, OpenCode has no config there either
	s.folders = []string{filepath.Join(cmp.Or(cmd.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "opencode"), filepath.Join(home, ".opencode")}
	if dir := cmd.Getenv("OPENCODE_CONFIG_DIR"); dir != "" {
		s.folders = append(s.folders, dir)
	}
	for _, dir := range s.folders {
		for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
			s.add(bans.Read(filepath.Join(dir, name)))
		}
	}
	s.add(bans.Read(cmd.Getenv("OPENCODE_CONFIG")))
	s.add([]byte(cmd.Getenv("OPENCODE_CONFIG_CONTENT")))
	s.add([]byte(`{"permission":` + cmp.Or(cmd.Getenv("OPENCODE_PERMISSION"), "{}") + `}`))
	return s
}

// openCodeBans returns, for each of the tools, the patterns that are banned in ways that our agent does not inherit:
// by the project, or for the agent that OpenCode would use by itself.
func openCodeBans(cmd proc.Command, project openCodeProject, tools []string) map[string][]string {
	user := readOpenCodeUser(cmd)
	all, agent := slices.Concat(user.configs, project.configs), "build"
	for _, config := range all {
		agent = cmp.Or(config.DefaultAgent, agent)
	}
	var sources []openCodeAgent
	for i, config := range all {
		sources = append(sources, config.Agent[agent], config.Mode[agent])
		// The user's patterns are inherited, but are relative to the repository root. With plugins, OpenCode runs outside it.
		if i >= len(user.configs) || project.hasPlugins {
			sources = append(sources, openCodeAgent{config.Permission, config.Tools})
		}
	}
	for _, dir := range slices.Concat(user.folders, project.folders) {
		for _, kind := range []string{"agent", "agents", "mode", "modes"} {
			sources = append(sources, readOpenCodeAgent(filepath.Join(dir, kind, agent+".md")))
		}
	}

	banned := map[string][]string{}
	for _, w := range project.withheld {
		for _, tool := range w.Tools {
			banned[tool] = []string{"*"}
		}
	}
	for _, source := range sources {
		for _, tool := range slices.Concat(tools, source.serverTools(tools)) {
			for _, pattern := range source.bans(tool) {
				banned[tool] = append(banned[tool], pattern)
				if project.hasPlugins {
					banned[tool] = append(banned[tool], "*/"+pattern)
				}
			}
		}
	}
	return banned
}

func readOpenCodeAgent(path string) (agent openCodeAgent) {
	header, _, _ := bytes.Cut(bytes.TrimPrefix(bans.Read(path), []byte("---")), []byte("\n---"))
	if yaml.Unmarshal(header, &agent) != nil && bans.Mentions(path, "permission:", "tools:") {
		agent.Tools = map[string]bool{"*": false}
	}
	return agent
}

// serverTools returns the names in the rules that may be those of single tools of a granted MCP server.
func (a openCodeAgent) serverTools(tools []string) []string {
	names := slices.Collect(maps.Keys(a.Tools))
	for name := range entries(&a.Permission) {
		names = append(names, name)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return !slices.ContainsFunc(tools, func(tool string) bool {
			prefix, isServer := strings.CutSuffix(tool, "*")
			return isServer && (strings.HasPrefix(name, prefix) || name != "*" && strings.HasPrefix(name, "*"))
		})
	})
}

// bans returns the patterns that a tool is denied, or must ask for. An exception to one is not carried over.
func (a openCodeAgent) bans(tool string) (patterns []string) {
	rule := func(pattern, action string) {
		switch {
		case action != "allow":
			patterns = append(patterns, pattern)
		case pattern == "*":
			patterns = nil
		}
	}
	for name, enabled := range a.Tools {
		matches, _ := path.Match(name, tool)
		isAlias := tool == "edit" && (name == "write" || name == "patch")
		if (matches || isAlias) && !enabled && !a.Tools[tool] {
			rule("*", "deny")
		}
	}
	for name, value := range entries(&a.Permission) {
		if matches, _ := path.Match(name, tool); matches {
			for pattern, action := range entries(value) {
				rule(pattern, action.Value)
			}
		}
	}
	return patterns
}

// entries yields the entries of a mapping in order. A single value stands for "*": value.
func entries(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if n.Kind == yaml.ScalarNode && n.ShortTag() == "!!str" {
			yield("*", n)
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i].Value, n.Content[i+1]) {
				return
			}
		}
	}
}
