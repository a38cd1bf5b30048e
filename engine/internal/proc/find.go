package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// A Program is what a command's name stands for.
type Program struct {
	Path string
	// Args come before the caller's own, such as the script behind an npm shim.
	Args []string
	// Wrapper is true for a Windows script that only a shell can run. Run refuses to give
	// it an argument that the shell would read as commands.
	Wrapper bool
}

// Find locates a program without running it. Its error is a *StartError.
func Find(name, dir string) (Program, error) {
	file, isPath := name, filepath.Base(name) != name
	if isPath && !filepath.IsAbs(name) {
		var err error
		if file, err = filepath.Abs(filepath.Join(dir, name)); err != nil {
			return Program{}, startError(name, err)
		}
	}
	path, err := exec.LookPath(file)
	missing := &StartError{Name: name, NotFound: true, Code: "ENOENT", Reason: "it is not on PATH"}
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		if isPath {
			missing.Reason = "there is no such file"
		}
		return Program{}, missing
	case err != nil:
		return Program{}, startError(name, err)
	case runtime.GOOS == "windows":
		return unwrap(path), nil
	}
	return Program{Path: path}, nil
}

// unwrap finds the program behind a Windows script, so that no shell reads its arguments.
func unwrap(path string) Program {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".ps1":
		return Program{Path: "powershell.exe", Args: []string{"-NoProfile", "-NonInteractive", "-File", path}, Wrapper: true}
	case ".cmd", ".bat":
	default:
		return Program{Path: path}
	}
	script, _ := os.ReadFile(path) // an unreadable script is no shim
	target, ok := shimTarget(string(script))
	if !ok {
		return Program{Path: path, Wrapper: true}
	}
	dir := filepath.Dir(path)
	target = filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(target, `\`, "/")))
	if strings.EqualFold(filepath.Ext(target), ".exe") {
		return Program{Path: target}
	}
	node := filepath.Join(dir, "node.exe")
	if _, err := os.Stat(node); err != nil {
		node = "node.exe"
	}
	return Program{Path: node, Args: []string{target}}
}

// shimTarget returns the file that an npm shim starts, relative to the shim. A shim with
// a line that npm does not write is refused: skipping that line could change what runs.
func shimTarget(script string) (target string, ok bool) {
	launch := regexp.MustCompile(`^(?:endLocal & goto #_undefined_# 2>NUL \|\| title %COMSPEC% & ` +
		`(?:set PATHEXT=\S+ & )?"%_prog%" +"%dp0%\\([^"%]+)"|"%dp0%\\([^"%]+\.exe)") +%\*$`)
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		switch line {
		case "", "@ECHO off", "GOTO start", ":find_dp0", "SET dp0=%~dp0", "EXIT /b", ":start", "SETLOCAL",
			"CALL :find_dp0", `IF EXIST "%dp0%\node.exe" (`, `SET "_prog=%dp0%\node.exe"`, ") ELSE (",
			`SET "_prog=node"`, "SET PATHEXT=%PATHEXT:;.JS;=;%", ")":
		default:
			match := launch.FindStringSubmatch(line)
			if match == nil || target != "" {
				return "", false
			}
			target = match[1] + match[2]
		}
	}
	return target, target != ""
}

func unsafeForWrapper(arg string) bool { return strings.ContainsAny(arg, "\"%!^&|<>()\r\n") }
