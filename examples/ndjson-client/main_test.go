package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestChatWithTheRealBinary(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("the test builds palabre, and go is not on PATH")
	}
	home := t.TempDir()
	program := filepath.Join(home, "palabre.exe")
	if output, err := exec.Command("go", "build", "-o", program, "palabre/cmd/palabre").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	const config = `{"defaults": {"agentA": "canned"},
		"agents": {"canned": {"type": "script", "role": "scout", "replies": ["First scripted reply.", "Second scripted reply."]}}}`
	if err := os.CopyFS(home, fstest.MapFS{".palabre/palabre.config.json": {Data: []byte(config)}}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(t.TempDir())

	var out strings.Builder
	err := chat(program, []string{"Hello", "/end"}, &out)
	want := regexp.MustCompile(`^canned: First scripted reply.\ncanned: Second scripted reply.\nexport: .*palabre-hello-.*\.chat\.md\n$`)
	if err != nil || !want.MatchString(out.String()) {
		t.Errorf("%v\n%s", err, out.String())
	}
}
