package proc

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"palabre/engine/internal/lazy"
)

// A shim is a batch file with which npm, pnpm, Yarn or Corepack starts a package's program on Windows.
type shim struct {
	// interpreter is a name such as "node", to look for beside the shim and then on PATH. Without one, the first word is the program.
	interpreter string
	// words are as the shim has them: a path is in quotes, and may start with shimFolder.
	words    []string
	nodePath string
}

const (
	shimFolder = `%~dp0\`
	// maxShimDepth allows for Yarn, whose global shims start another shim.
	maxShimDepth = 3

	// literal is text between quotes in which cmd.exe expands nothing.
	literal  = `(?:[^"%\n]|%%)+`
	shimPath = `"(?:%~dp0\\)?` + literal + `"`
	shimWord = `(?:[\w.:=/-]+|` + shimPath + `)`
	// shimArgs ends a line that passes all arguments on.
	shimArgs = `((?: +` + shimWord + `)*) +%\*\n`
)

// boilerplate holds the lines of shims that have no bearing on what starts.
var boilerplate = []string{
	"", "ECHO off", "SETLOCAL", "SETLOCAL DisableDelayedExpansion", "ENDLOCAL", "SET PATHEXT=%PATHEXT:;.JS;=;%",
	// npm finds the shim's folder.
	"GOTO start", ":find_dp0", "SET dp0=%~dp0", "EXIT /b", ":start", "CALL :find_dp0",
	// pnpm switches to UTF-8 and back, for a path that is not ASCII.
	`SET "_PNPM_CODEPAGE="`,
	`FOR /F "tokens=2 delims=:" %%a IN ('"%SystemRoot%\System32\mode.com" con cp') DO @SET "_PNPM_CODEPAGE=%%a"`,
	`"%SystemRoot%\System32\mode.com" con cp select=65001 >NUL`,
	`SET "ERRORLEVEL="`,
	`SET "_PNPM_EXIT_CODE=%ERRORLEVEL%"`,
	`IF DEFINED _PNPM_CODEPAGE @"%SystemRoot%\System32\mode.com" con cp select=%_PNPM_CODEPAGE: =% >NUL`,
	`EXIT /B %_PNPM_EXIT_CODE%`,
}

// What is left of a shim is an optional setsNodePath, and then one of the three ways to start.
var (
	setsNodePath = lazy.Regexp(`^IF NOT DEFINED NODE_PATH \(\nSET "NODE_PATH=(` + literal + `)"\n\) ELSE \(\n` +
		`SET "NODE_PATH=(?:%NODE_PATH%;(` + literal + `)|(` + literal + `);%NODE_PATH%)"\n\)\n`)
	npmStart = lazy.Regexp(`^IF EXIST "%~dp0\\(\w+)\.exe" \(\nSET "_prog=%~dp0\\(\w+)\.exe"\n\) ELSE \(\nSET "_prog=(\w+)"\n\)\n` +
		`(?:endLocal & goto #_undefined_# 2>NUL \|\| title %COMSPEC% & (?:set PATHEXT=\S+ & )?)?"%_prog%"` + shimArgs + `$`)
	pnpmStart   = lazy.Regexp(`^IF EXIST "%~dp0\\(\w+)\.exe" \(\n"%~dp0\\(\w+)\.exe"` + shimArgs + `\) ELSE \(\n(\w+)` + shimArgs + `\)\n$`)
	directStart = lazy.Regexp(`^(` + shimPath + `)` + shimArgs + `$`)
)

// parseShim refuses a script with any line that a package manager does not write: skipping that line could change what runs.
func parseShim(script string) (s shim, ok bool) {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		line = strings.TrimPrefix(strings.TrimSpace(line), "@")
		if !slices.Contains(boilerplate, line) {
			kept.WriteString(strings.ReplaceAll(line, `%dp0%\`, shimFolder) + "\n")
		}
	}
	rest := kept.String()
	if m := setsNodePath().FindStringSubmatch(rest); m != nil && m[1] == m[2]+m[3] {
		s.nodePath, rest = strings.ReplaceAll(m[1], "%%", "%"), rest[len(m[0]):]
	}
	var words string
	if m := npmStart().FindStringSubmatch(rest); m != nil && m[1] == m[2] && m[1] == m[3] {
		s.interpreter, words = m[1], m[4]
	} else if m := pnpmStart().FindStringSubmatch(rest); m != nil && m[1] == m[2] && m[1] == m[4] && m[3] == m[5] {
		s.interpreter, words = m[1], m[3]
	} else if m := directStart().FindStringSubmatch(rest); m != nil {
		words = m[1] + m[2]
	}
	s.words = regexp.MustCompile(shimWord).FindAllString(words, -1)
	return s, len(s.words) > 0
}

// followShim returns the program behind a batch file, or the file itself as a Wrapper if it is no shim.
func followShim(name, file string, depth int) (Program, error) {
	wrapper := Program{Path: file, Wrapper: true}
	script, _ := os.ReadFile(file) // an unreadable script is no shim
	s, ok := parseShim(string(script))
	if !ok || depth == 0 {
		return wrapper, nil
	}
	dir := filepath.Dir(file)
	var words []string
	for _, word := range s.words {
		word, isRelative := strings.CutPrefix(strings.Trim(word, `"`), shimFolder)
		word = strings.ReplaceAll(word, "%%", "%")
		if isRelative {
			word = filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(word, `\`, "/")))
		}
		words = append(words, word)
	}
	target := words[0]
	if s.interpreter != "" {
		target = words[len(words)-1]
	}
	switch _, err := os.Stat(target); {
	case !filepath.IsAbs(target), s.interpreter == "" && !hasExtension(target, ".exe") && !isBatch(target):
		return wrapper, nil // only cmd.exe knows what that name stands for
	case err != nil:
		return Program{}, &StartError{Name: name, Code: "ENOENT", Reason: fmt.Sprintf("%s starts %s, which is missing; install its package again", file, target)}
	}
	if s.interpreter != "" {
		interpreter, err := findInterpreter(s.interpreter, dir)
		if err != nil {
			return Program{}, &StartError{Name: name, Code: "ENOENT", Reason: fmt.Sprintf("%s needs %s, which is not on PATH; install that, or add its folder to PATH", file, s.interpreter)}
		}
		words = slices.Insert(words, 0, interpreter)
	}
	program := Program{Path: words[0]}
	if isBatch(program.Path) {
		var err error
		if program, err = followShim(name, program.Path, depth-1); err != nil {
			return Program{}, err
		}
	}
	if program.Wrapper {
		return wrapper, nil
	}
	program.args = append(program.args, words[1:]...)
	program.nodePath = joinPathLists(program.nodePath, s.nodePath)
	return program, nil
}

func findInterpreter(name, dir string) (string, error) {
	for _, file := range []string{filepath.Join(dir, name+".exe"), name + ".exe"} {
		if path, err := lookPath(file); err == nil {
			return path, nil
		}
	}
	return lookPath(name + ".cmd")
}

func joinPathLists(first, second string) string {
	if first == "" || second == "" {
		return cmp.Or(first, second)
	}
	return first + ";" + second
}
