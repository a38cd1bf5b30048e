package proc

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// npmShim has the shape of npm's shims from version 7 on.
func npmShim(interpreter, args string) string {
	const head = "@ECHO off\nGOTO start\n:find_dp0\nSET dp0=%~dp0\nEXIT /b\n:start\nSETLOCAL\nCALL :find_dp0\n"
	if interpreter == "" {
		return head + args + "   %*\n"
	}
	return head + strings.NewReplacer("NAME", interpreter, "ARGS", args).Replace(`
IF EXIST "%dp0%\NAME.exe" (
  SET "_prog=%dp0%\NAME.exe"
) ELSE (
  SET "_prog=NAME"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%" ARGS %*
`)
}

// pnpmBody has the shape that pnpm, Yarn and Corepack share.
func pnpmBody(args string) string {
	return strings.ReplaceAll(`@IF EXIST "%~dp0\node.exe" (
  "%~dp0\node.exe"  ARGS %*
) ELSE (
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  ARGS %*
)
`, "ARGS", args)
}

func pnpmNodePath(alone, added string) string {
	return "@SETLOCAL\n@IF NOT DEFINED NODE_PATH (\n  @SET \"NODE_PATH=" + alone + "\"\n) ELSE (\n  @SET \"NODE_PATH=" + added + "\"\n)\n"
}

func inUTF8(body string) string {
	return `@SETLOCAL
@SET "_PNPM_CODEPAGE="
@FOR /F "tokens=2 delims=:" %%a IN ('"%SystemRoot%\System32\mode.com" con cp') DO @SET "_PNPM_CODEPAGE=%%a"
@"%SystemRoot%\System32\mode.com" con cp select=65001 >NUL
@SET "ERRORLEVEL="
` + body + `@SET "_PNPM_EXIT_CODE=%ERRORLEVEL%"
@IF DEFINED _PNPM_CODEPAGE @"%SystemRoot%\System32\mode.com" con cp select=%_PNPM_CODEPAGE: =% >NUL
@EXIT /B %_PNPM_EXIT_CODE%
`
}

func TestWindowsProgram(t *testing.T) {
	dir := t.TempDir()
	in := func(path string) string { return filepath.Join(dir, filepath.FromSlash(path)) }
	write := func(path, content string) {
		crlf := []byte(strings.ReplaceAll(content, "\n", "\r\n"))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, crlf, 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"path/node.exe", "path/powershell.exe", "bin/bun.exe", "pkg/cli.js", "pkg/tool.exe", "pkg/Zoé 100%.js"} {
		write(in(path), "MZ")
	}
	const cli, modules = `"%~dp0\..\pkg\cli.js"`, `C:\a b\node_modules;C:\c`
	write(in("inner/shim.cmd"), pnpmBody(cli))
	write(in("inner/script.cmd"), "echo %*\n")
	t.Setenv("PATH", in("path"))

	node := Program{Path: in("path/node.exe"), args: []string{in("pkg/cli.js")}}
	pnpm := Program{Path: node.Path, args: node.args, nodePath: modules}
	wrapper := Program{Path: in("bin/tool.cmd"), Wrapper: true}
	setsModules := pnpmNodePath(modules, modules+";%NODE_PATH%")
	for name, c := range map[string]struct {
		file, script string
		want         Program
		refusal      string
	}{
		"npm":          {script: npmShim("node", ` "%dp0%\..\pkg\cli.js"`), want: node},
		"npm, a flag":  {script: npmShim("node", `--no-warnings=DEP0040 "%dp0%\..\pkg\cli.js"`), want: Program{Path: node.Path, args: []string{"--no-warnings=DEP0040", in("pkg/cli.js")}}},
		"npm, beside":  {script: npmShim("bun", `run "%dp0%\..\pkg\cli.js"`), want: Program{Path: in("bin/bun.exe"), args: []string{"run", in("pkg/cli.js")}}},
		"npm, native":  {script: npmShim("", `"%dp0%\..\pkg\tool.exe"`), want: Program{Path: in("pkg/tool.exe")}},
		"pnpm":         {script: setsModules + pnpmBody(cli), want: pnpm},
		"pnpm, older":  {script: pnpmNodePath(modules, "%NODE_PATH%;"+modules) + pnpmBody(cli), want: pnpm},
		"pnpm, native": {script: setsModules + `@"%~dp0\..\pkg\tool.exe"  %*`, want: Program{Path: in("pkg/tool.exe"), nodePath: modules}},
		"pnpm, pinned": {script: setsModules + `@"` + node.Path + `"  ` + cli + ` %*`, want: pnpm},
		"pnpm, UTF-8":  {script: inUTF8(pnpmBody(`"%~dp0\..\pkg\Zoé 100%%.js"`)), want: Program{Path: node.Path, args: []string{in("pkg/Zoé 100%.js")}}},
		"Corepack":     {script: "@SETLOCAL\n" + pnpmBody(cli), want: node},
		"Yarn, global": {script: `@"%~dp0\..\inner\shim.cmd"   %*`, want: node},

		"one more line":     {script: "SET PROXY=on\n" + pnpmBody(cli), want: wrapper},
		"one more command":  {script: `@"%~dp0\..\pkg\tool.exe" %* & del x`, want: wrapper},
		"a variable":        {script: pnpmBody(`"%APPDATA%\cli.js"`), want: wrapper},
		"unequal branches":  {script: strings.Replace(pnpmBody(cli), "node  ", "node --inspect ", 1), want: wrapper},
		"unequal NODE_PATH": {script: pnpmNodePath(modules, `D:\x;%NODE_PATH%`) + pnpmBody(cli), want: wrapper},
		"a bare name":       {script: `@"tool.exe" %*`, want: wrapper},
		"an associated app": {script: "@" + cli + " %*", want: wrapper},
		"leads to a script": {script: `@"%~dp0\..\inner\script.cmd" %*`, want: wrapper},
		"starts itself":     {script: `@"%~dp0\tool.cmd" %*`, want: wrapper},
		"empty":             {want: wrapper},

		"package removed": {script: pnpmBody(`"%~dp0\gone.js"`), refusal: "gone.js, which is missing"},
		"no interpreter":  {script: npmShim("deno", cli), refusal: "needs deno, which is not on PATH"},
		"Python":          {file: "tool.py", script: "print(1)", refusal: "make its interpreter the command"},
		"renamed program": {file: "tool.com", script: "MZ", want: Program{Path: in("bin/tool.com")}},
		"PowerShell": {file: "tool.PS1", want: Program{
			Path: in("path/powershell.exe"), Wrapper: true, args: []string{"-NoProfile", "-NonInteractive", "-File", in("bin/tool.PS1")},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			file := wrapper.Path
			if c.file != "" {
				file = in("bin/" + c.file)
			}
			write(file, c.script)
			got, err := windowsProgram("tool", file)
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) {
					t.Errorf("got %v, want %q", err, c.refusal)
				}
				return
			}
			c.want.File = file
			if diff := cmp.Diff(c.want, got, cmp.AllowUnexported(Program{})); err != nil || diff != "" {
				t.Errorf("%v (-want +got)\n%s", err, diff)
			}
		})
	}
}
