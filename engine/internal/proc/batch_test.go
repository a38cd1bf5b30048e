package proc

import (
	"strings"
	"testing"
)

func TestBatchLine(t *testing.T) {
	for _, c := range []struct {
		script string
		args   []string
		want   string
	}{
		{`C:\a.cmd`, nil, `"C:\a.cmd"`},
		{`C:\Program Files (x86)\a.cmd`, []string{"two words", "--flag"}, `"C:\Program Files (x86)\a.cmd" "two words" --flag`},
		{`C:\R&D\a!^.bat`, []string{"", "a=b", "a,b", "a;b", "a\tb"}, `"C:\R&D\a!^.bat" "" "a=b" "a,b" "a;b" "a` + "\t" + `b"`},
		{`C:\a.cmd`, []string{"Read(./.env)", "déjà", "x*y"}, `"C:\a.cmd" "Read(./.env)" "déjà" "x*y"`},
		{`C:\a.cmd`, []string{`C:\dir\`, `C:\my dir\`, `a \b\\`}, `"C:\a.cmd" C:\dir\ "C:\my dir\\" "a \b\\\\"`},
		{`C:\%OS%\a.cmd`, nil, `"C:\%%cd:~,%OS%%cd:~,%\a.cmd"`},
	} {
		if err := checkScriptArgs("a", c.script, c.args); err != nil {
			t.Error(err)
		}
		if got, want := batchLine(c.script, c.args), `cmd.exe /d /e:on /v:off /s /c "`+c.want+`"`; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestScriptsAreRefusedShellSyntax(t *testing.T) {
	for arg, want := range map[string]string{
		"a\nb": "a line break", "a & b\r": "a line break", `say "hi"`: `character "`, "%PATH%": "character %", "hi!": "character !",
		"a^b": "character ^", "a&b": "character &", "a|b": "character |", "<a": "character <", "a>": "character >",
	} {
		for _, script := range []string{"a.cmd", "a.ps1"} {
			if err := checkScriptArgs("a", script, []string{"fine", arg}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s %q: got %v, want %q", script, arg, err, want)
			}
		}
	}
}

func TestBatchLineHasALimit(t *testing.T) {
	longest := strings.Repeat("é", maxBatchLine-len(batchLine("a.cmd", []string{""})))
	if err := checkScriptArgs("a", "a.cmd", []string{longest}); err != nil {
		t.Error(err)
	}
	if err := checkScriptArgs("a", "a.cmd", []string{longest + "é"}); err == nil || !strings.Contains(err.Error(), "longer than the system allows") {
		t.Errorf("got %v", err)
	}
}
