package proc

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// A Program is what a command's name stands for.
type Program struct {
	// File is the file of that name. Path is the one to start, which differs for a Windows shim or PowerShell script.
	File, Path string
	// Wrapper is true for a Windows script that only a shell can run. Run refuses to give
	// it an argument that the shell would read as commands.
	Wrapper bool

	// args come before the caller's own, such as the script behind a shim.
	args []string
	// nodePath holds the folders that a shim adds to NODE_PATH.
	nodePath string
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
	path, err := lookPath(file)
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
		return windowsProgram(name, path)
	}
	return Program{File: path, Path: path}, nil
}

// lookPath leaves out the current folder, which Windows searches first. A project's claude.js must neither run nor hide the real one.
func lookPath(name string) (string, error) {
	path, err := exec.LookPath(name)
	if runtime.GOOS != "windows" || !errors.Is(err, exec.ErrDot) {
		return path, err
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// windowsProgram says how Windows starts a file. It goes around a shim, so that no shell reads the arguments.
func windowsProgram(name, file string) (Program, error) {
	switch {
	case isBatch(file):
		program, err := followShim(name, file, maxShimDepth)
		program.File = file
		return program, err
	case hasExtension(file, ".ps1"):
		shell, err := lookPath("powershell.exe")
		if err != nil {
			return Program{}, &StartError{Name: name, Code: "ENOENT", Reason: "it needs powershell.exe, which is not on PATH; add its folder, or name the program itself"}
		}
		return Program{File: file, Path: shell, Wrapper: true, args: []string{"-NoProfile", "-NonInteractive", "-File", file}}, nil
	case hasExtension(file, ".exe"), hasWindowsHeader(file):
		return Program{File: file, Path: file}, nil
	}
	return Program{}, &StartError{Name: name, Code: "ENOEXEC", Reason: "Windows does not run " + filepath.Base(file) +
		" by itself; make its interpreter the command, and this file the first argument"}
}

func hasExtension(file, extension string) bool {
	return strings.EqualFold(filepath.Ext(file), extension)
}

func hasWindowsHeader(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var header [2]byte
	_, err = io.ReadFull(file, header[:])
	return err == nil && string(header[:]) == "MZ"
}
