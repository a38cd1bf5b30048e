// Package scratch sets up a project in which tests and benchmarks start palabre as a process.
// Its agents are shell scripts, and its PATH holds no other, so nothing in it reaches a paid one.
package scratch

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"palabre/engine/driver"
)

// A Project is a folder with a home and a PATH of its own.
type Project struct {
	// Dir is where palabre runs. Bin is the whole PATH.
	Dir, Home, Bin string
	// Env is the whole environment.
	Env []string

	t      testing.TB
	agents map[string]driver.Config
}

// New returns an empty project in which program is "palabre".
func New(t testing.TB, program string) *Project {
	root := t.TempDir()
	p := &Project{
		Dir: filepath.Join(root, "project"), Home: filepath.Join(root, "home"), Bin: filepath.Join(root, "bin"),
		t: t, agents: map[string]driver.Config{},
	}
	p.Env = []string{"HOME=" + p.Home, "PATH=" + p.Bin, "OLLAMA_HOST=127.0.0.1:1", "TZ=UTC"}
	for _, dir := range []string{p.Dir, p.Home, p.Bin} {
		p.Check(os.Mkdir(dir, 0o755))
	}
	p.Check(os.Symlink(program, filepath.Join(p.Bin, "palabre")))
	for _, tool := range []string{"sh", "cat", "sleep", "head", "yes"} {
		path, err := exec.LookPath(tool)
		if err != nil {
			t.Skipf("the agents need %s", tool)
		}
		p.Check(os.Symlink(path, filepath.Join(p.Bin, tool)))
	}
	return p
}

// Check ends the test on an error.
func (p *Project) Check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Write writes a file, with its folders. A relative path starts from Dir.
func (p *Project) Write(path, content string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Dir, path)
	}
	p.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	p.Check(os.WriteFile(path, []byte(content), 0o644))
}

// Script puts a shell script on the PATH.
func (p *Project) Script(name, body string) {
	path := filepath.Join(p.Bin, name)
	p.Write(path, "#!/bin/sh\n"+body+"\n")
	p.Check(os.Chmod(path, 0o755))
}

// Agent adds an agent to the user's config.
func (p *Project) Agent(name string, agent driver.Config) {
	agent.Role = "implementer"
	p.agents[name] = agent
	data, err := json.Marshal(map[string]any{"agents": p.agents})
	p.Check(err)
	p.Write(filepath.Join(p.Home, ".palabre", "palabre.config.json"), string(data))
}

// ShellAgents adds agents that all run one script.
func (p *Project) ShellAgents(body string, names ...string) {
	for _, name := range names {
		p.Script(name, body)
		p.Agent(name, driver.Config{Type: "cli", Command: name})
	}
}

// Command returns a program of the project's PATH, ready to start in Dir.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.Bin, program), args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Glob lists the files under Dir that match a pattern.
func (p *Project) Glob(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(p.Dir, pattern))
	p.Check(err)
	return paths
}

// Read returns a file's text, which is empty when there is no such file.
func (p *Project) Read(path string) string {
	data, err := os.ReadFile(path)
	if !os.IsNotExist(err) {
		p.Check(err)
	}
	return string(data)
}
