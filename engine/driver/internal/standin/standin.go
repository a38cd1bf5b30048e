// Package standin lets a test binary act as a fake agent program.
package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"palabre/engine/driver"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/paths"
)

const partVariable = "STAND_IN_PART"

// Cast makes this test binary the agent's command. The child process reads part with Part.
func Cast(t *testing.T, cfg driver.Config, part any) driver.Config {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "part.json")
	data, encodeErr := json.Marshal(part)
	self, selfErr := os.Executable()
	if err := errors.Join(encodeErr, selfErr, os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	cfg.Command = self
	cfg.Env = slices.Concat([]string{partVariable + "=" + path, "CODEX_HOME=" + dir, "GORACE=atexit_sleep_ms=0"}, cfg.Env)
	return cfg
}

// Home gives the test a home and a cache of its own.
func Home(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
}

// InWorkspace returns a request that works in the subfolder app of an empty copy, and gives the test a Home.
func InWorkspace(t *testing.T, allow driver.Grants) driver.Request {
	t.Helper()
	Home(t)
	top := paths.Real(t.TempDir())
	w := &driver.Workspace{Root: filepath.Join(top, "copy"), Cache: filepath.Join(top, "cache"), Origin: filepath.Join(top, "checkout", "app")}
	for _, path := range []string{"copy/app/main.go", "copy/.git/HEAD", "checkout/app/main.go", "checkout/.git/HEAD"} {
		Write(t, filepath.Join(top, path), "")
	}
	return driver.Request{Prompt: "Hello?", Dir: filepath.Join(w.Root, "app"), Workspace: w, Allow: allow}
}

// Write writes a file and the folders above it.
func Write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// Part tells TestMain whether this process is a stand-in, and returns the value given to Cast.
func Part[T any]() (part T, ok bool) {
	data, err := os.ReadFile(os.Getenv(partVariable))
	return part, err == nil && json.Unmarshal(data, &part) == nil
}

// A Take is what a stand-in does when it is started once.
type Take struct {
	// Stdout and Stderr are bytes so that they need not be UTF-8.
	Stdout, Stderr []byte
	Exit           int
	// Hang keeps the program running after its output.
	Hang bool
	// Serves makes it answer without waiting for the end of its input.
	Serves bool
}

// Prints is the take of a program that prints stdout and exits with a code.
func Prints(stdout string, exit int) Take { return Take{Stdout: []byte(stdout), Exit: exit} }

// Complains is the take of a program that prints stderr and exits with a code.
func Complains(stderr string, exit int) Take { return Take{Stderr: []byte(stderr), Exit: exit} }

// A Start is how a stand-in was started.
type Start struct {
	Args, Env  []string
	Dir, Stdin string
	// Files holds the content of each file that an argument names, by its base name.
	Files map[string]string
}

// Line is the arguments with a space before and after each.
func (s Start) Line() string { return " " + strings.Join(s.Args, " ") + " " }

type replay struct {
	Takes []Take
	Log   string
}

// Replay sets up a stand-in that uses the next take each time it is started. starts returns its starts so far.
// The package's TestMain must call Main.
func Replay(t *testing.T, cfg driver.Config, takes ...Take) (_ driver.Config, starts func() []Start) {
	t.Helper()
	r := replay{takes, filepath.Join(t.TempDir(), "starts.json")}
	return Cast(t, cfg, r), r.starts
}

func (r replay) starts() (starts []Start) {
	data, _ := os.ReadFile(r.Log) // there is none before the first start
	_ = json.Unmarshal(data, &starts)
	return starts
}

// Main is the TestMain of a package that uses Replay.
func Main(m *testing.M) {
	r, ok := Part[replay]()
	if !ok {
		os.Exit(m.Run())
	}
	take, err := r.next()
	if err != nil {
		take = Complains("stand-in: "+err.Error(), 99)
	}
	fmt.Fprintf(os.Stderr, "%s", take.Stderr)
	fmt.Printf("%s", take.Stdout)
	if take.Hang {
		time.Sleep(time.Hour)
	}
	os.Exit(take.Exit)
}

// next records this start and returns its take.
func (r replay) next() (Take, error) {
	var stdin []byte
	var readErr error
	if n := len(r.starts()); n >= len(r.Takes) || !r.Takes[n].Serves {
		stdin, readErr = io.ReadAll(os.Stdin)
	}
	dir, dirErr := os.Getwd()
	files := map[string]string{}
	for _, arg := range os.Args[1:] {
		if path := arg[strings.IndexByte(arg, '=')+1:]; filepath.IsAbs(path) {
			files[filepath.Base(path)] = string(bans.Read(path))
		}
	}
	starts := append(r.starts(), Start{os.Args[1:], os.Environ(), dir, string(stdin), files})
	log, logErr := json.Marshal(starts)
	if err := errors.Join(readErr, dirErr, logErr, os.WriteFile(r.Log, log, 0o600)); err != nil {
		return Take{}, err
	}
	if len(starts) > len(r.Takes) {
		return Take{}, errors.New("started once too often")
	}
	return r.Takes[len(starts)-1], nil
}
