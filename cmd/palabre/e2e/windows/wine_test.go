//go:build e2e && linux

package windows

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const compiler = "x86_64-w64-mingw32-gcc"

// TestUnderWine runs `go test` for Windows, with the arguments in PALABRE_E2E_WINE.
func TestUnderWine(t *testing.T) {
	args := strings.Fields(os.Getenv("PALABRE_E2E_WINE"))
	if len(args) == 0 {
		t.Skip("`just e2e-windows` and `just test-windows` ask for Wine")
	}
	for _, program := range []string{"wine", "wineserver", compiler} {
		if _, err := exec.LookPath(program); err != nil {
			t.Fatalf("%s is not on PATH; on Debian or Ubuntu, run `apt-get install wine wine64 gcc-mingw-w64-x86-64-win32`", program)
		}
	}
	dir := t.TempDir()
	wine := startWine(t, dir)
	program := filepath.Join(dir, "palabre.exe")
	goForWindows(t, "build", "-o", program, "./cmd/palabre")

	launcher := slices.Concat(wine, []string{"PALABRE_E2E_EXE=Z:" + program, "wine"})
	goForWindows(t, slices.Concat([]string{"test", "-count=1", "-timeout=30m", "-overlay", overlay(t, dir), "-exec", "'" + strings.Join(launcher, "' '") + "'"}, args)...)
}

// startWine makes a prefix in dir, and returns the words that start a program in its otherwise empty environment.
func startWine(t *testing.T, dir string) []string {
	prefix := filepath.Join(dir, "prefix")
	check(t, os.Mkdir(prefix, 0o700))
	env := []string{"env", "-i", "HOME=" + dir, "PATH=" + os.Getenv("PATH"), "WINEPREFIX=" + prefix, "WINEDEBUG=-all", "LANG=C.UTF-8"}
	// Wine's services would hold a pipe open. So they start here, with a file for their output, and stay to the end.
	log, err := os.Create(filepath.Join(dir, "wine.log"))
	check(t, err)
	run := func(args ...string) {
		cmd := exec.Command(env[0], slices.Concat(env[1:], args)...)
		cmd.Stdout, cmd.Stderr = log, log
		if err := cmd.Run(); err != nil {
			output, _ := os.ReadFile(log.Name())
			t.Fatalf("%s: %v\n%s", args, err, output)
		}
	}
	run("wineserver", "--persistent")
	t.Cleanup(func() {
		defer log.Close()
		run("wineserver", "--kill")
		run("wineserver", "--wait")
	})
	run("wine", "wineboot", "--init")
	run("wine", "winecfg", "-v", "win10")
	library := filepath.Join(prefix, "drive_c", "windows", "system32", "bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		run(compiler, "-shared", "-o", library, "testdata/bcryptprimitives.c", "-ladvapi32")
	}
	return env
}

// overlay returns a file for `go test -overlay`, which takes the tests around two gaps of Wine 8. palabre.exe is built without it.
func overlay(t *testing.T, dir string) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	check(t, err)
	replace := map[string]string{}
	for _, patch := range []struct{ file, from, to string }{
		// Wine lacks the newer way to delete a file, and says so in a way that os.RemoveAll does not expect.
		{"internal/syscall/windows/at_windows.go", "if TestDeleteatFallback {", "if true {"},
		// Wine reports that it has made a symbolic link, and makes none. Windows refuses most users in this way.
		{"syscall/zsyscall_windows.go", "func CreateSymbolicLink(", "func CreateSymbolicLink(_, _ *uint16, _ uint32) error { return ERROR_PRIVILEGE_NOT_HELD }\nfunc _("},
	} {
		original := filepath.Join(strings.TrimSpace(string(root)), "src", patch.file)
		source, err := os.ReadFile(original)
		check(t, err)
		if !strings.Contains(string(source), patch.from) {
			t.Fatalf("%s no longer has %q; adapt the patch to this version of Go", original, patch.from)
		}
		replace[original] = filepath.Join(dir, filepath.Base(original))
		check(t, os.WriteFile(replace[original], []byte(strings.Replace(string(source), patch.from, patch.to, 1)), 0o600))
	}
	data, err := json.Marshal(struct{ Replace map[string]string }{replace})
	check(t, err)
	path := filepath.Join(dir, "overlay.json")
	check(t, os.WriteFile(path, data, 0o600))
	return path
}

func goForWindows(t *testing.T, args ...string) {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = "../../../..", os.Stdout, os.Stderr
	cmd.Env = append(cmd.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if err := cmd.Run(); err != nil {
		t.Fatalf("go %s: %v", args[0], err)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
