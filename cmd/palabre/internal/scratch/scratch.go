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
	p.Env = []string{"HOME=" + p.Home, "PATH=" + p.Bin, "OLLAMA_HOST=127.0.0.1:1", "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1"}
	for _, dir := range []string{p.Dir, p.Home, p.Bin} {
		p.Check(os.Mkdir(dir, 0o755))
	}
	p.Check(os.Symlink(program, filepath.Join(p.Bin, "palabre")))
	for _, tool := range []string{"sh", "cat", "sleep", "head", "yes"} {
		p.addTool(tool)
	}
	return p
}

func (p *Project) addTool(name string) {
	path, err := exec.LookPath(name)
	if err != nil {
		p.t.Skipf("the project needs %s", name)
	}
	p.Check(os.Symlink(path, filepath.Join(p.Bin, name)))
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

// Git runs git in Dir, and returns what it prints.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	output, err := p.Command("git", args...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return string(output)
}

// CommitAll puts git on the PATH, and makes Dir a repository with its files in one commit.
func (p *Project) CommitAll() {
	p.addTool("git")
	p.Git("init", "--quiet")
	p.Git("add", "--all")
	p.Git("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "commit", "--quiet", "--message=files")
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
