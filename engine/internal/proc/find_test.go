package proc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestUnwrap(t *testing.T) {
	const head = "@ECHO off\nGOTO start\n:find_dp0\nSET dp0=%~dp0\nEXIT /b\n:start\nSETLOCAL\nCALL :find_dp0\n"
	const node = head + `
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\tool\cli.js" %*
`
	dir := t.TempDir()
	shim, tool := filepath.Join(dir, "tool.cmd"), filepath.Join(dir, "node_modules", "tool")
	for script, want := range map[string]Program{
		node: {Path: "node.exe", Args: []string{filepath.Join(tool, "cli.js")}},
		head + `"%dp0%\node_modules\tool\tool.exe"   %*`: {Path: filepath.Join(tool, "tool.exe")},
		"SET PROXY=on\n" + node:                          {Path: shim, Wrapper: true},
		head:                                             {Path: shim, Wrapper: true},
	} {
		if err := os.WriteFile(shim, []byte(strings.ReplaceAll(script, "\n", "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, unwrap(shim)); diff != "" {
			t.Errorf("%s\n%s", script, diff)
		}
	}
}
