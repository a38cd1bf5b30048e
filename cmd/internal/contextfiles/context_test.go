package contextfiles

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// tree writes files in a new folder, away from the user's own git settings.
func tree(t testing.TB, files map[string]string) string {
	t.Helper()
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func scan(t testing.TB, dir string, limits Limits, paths ...string) Context {
	t.Helper()
	c, err := Load(t.Context(), dir, nil, paths, limits)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func paths(c Context) (names []string) {
	for _, file := range c.Files {
		names = append(names, file.Path)
	}
	return names
}

func TestFilesComeFirstThenFoldersInDictionaryOrder(t *testing.T) {
	dir := tree(t, map[string]string{"Zoo.go": "", "a/é.rs": "", "a/f.py": "", "a/D.c": "", "_x": "", "b.md": "", "Makefile": ""})
	c, err := Load(t.Context(), dir, []string{"b.md", "./b.md"}, []string{".", "a"}, Limits{})
	same(t, err, nil)
	same(t, paths(c), []string{"b.md", "_x", "a/D.c", "a/é.rs", "a/f.py", "Makefile", "Zoo.go"})
	same(t, c.Warnings(), []string{})
	same(t, paths(scan(t, filepath.Join(dir, "a"), Limits{}, "../b.md")), []string{"../b.md"})
}

func TestFilesReadAsTheirText(t *testing.T) {
	dir := tree(t, map[string]string{
		"bom": "\ufeffé\r\nb", "utf16": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "latin": "\xe9\nb",
	})
	c := scan(t, dir, Limits{}, ".")
	same(t, len(c.Files), 3)
	for _, file := range c.Files {
		same(t, file.Text, "é\nb")
	}
}

func TestFaultsAreErrorsForFilesAndWarningsForContext(t *testing.T) {
	dir := tree(t, map[string]string{"src/big": "123456", "src/bin": "\x01\x00", "src/c1": "12345", "src/c2": "1234", "src/c3": "123"})
	limits := Limits{MaxFileBytes: 5, MaxTotalBytes: 8}
	c := scan(t, dir, limits, "src", "nowhere")
	same(t, paths(c), []string{"src/c1", "src/c3"})
	same(t, c.Warnings(), []string{
		"Context ignored (over the file size limit): src/big",
		"Context ignored (not text): src/bin",
		"Context ignored (over the total size limit): src/c2",
		"Context ignored (not found): nowhere",
	})
	for files, want := range map[string]string{
		"src":           "--files src: this is a folder; use --context",
		"sr/bog":        `--files sr/bog: not found; did you mean "src/big"?`,
		"src/big":       "raise context.maxFileBytes",
		"src/bin":       "not text",
		"src/c1 src/c2": "--files src/c2: too large: the limit is 8 bytes in total",
	} {
		if _, err := Load(t.Context(), dir, strings.Fields(files), nil, limits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", files, err, want)
		}
	}
}

func ignoringTree() map[string]string {
	return map[string]string{
		".gitignore": "\ufeff*.log\r\n!keep.log\r\n/top.txt\r\nbuild/\r\ndocs/**/draft*\r\ngen/\r\nonly/*\r\n\\[x\\]/\r\n",
		"a.log":      "", "keep.log": "", "top.txt": "", "build/out": "", "build/x.log": "", "only/x": "", "[x]/y": "",
		"docs/a/b/draft1": "", "docs/a/final": "",
		"src/.gitignore": "!b.log\n/local\n!gen/\n",
		"src/top.txt":    "", "src/b.log": "", "src/c.log": "", "src/local": "", "src/deep/local": "", "src/build": "", "src/gen/kept": "",
	}
}

func TestIgnoreRules(t *testing.T) {
	dir := tree(t, ignoringTree())
	inSrc := []string{"src/b.log", "src/build", "src/deep/local", "src/gen/kept", "src/top.txt"}
	same(t, paths(scan(t, dir, Limits{}, ".")), append([]string{"docs/a/final", "keep.log"}, inSrc...))
	same(t, paths(scan(t, dir, Limits{}, "src")), inSrc)
	same(t, paths(scan(t, dir, Limits{}, "build", "a.log", "[x]")), []string{"build/out", "a.log", "[x]/y"})
	same(t, scan(t, dir, Limits{}, "only").Warnings(), []string{"Context ignored (all it holds is ignored): only"})
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	files := ignoringTree()
	files["mine"], files["src/x.swp"], files["src/private"], files[".git/info/exclude"] = "*.swp\n", "", "", "private\n"
	files["Mixed/.gitignore"], files["Mixed/LOUD.LOG"], files["Mixed/notes.txt"], files["Mixed/Y.SWP"], files["Mixed/kept"] = "/Notes.*\n", "", "", "", ""
	dir := tree(t, files)
	git := func(args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(out)
	}
	git("init", "-q")
	git("config", "core.excludesFile", filepath.Join(dir, "mine"))
	for _, ignoreCase := range []string{"false", "true"} {
		git("config", "core.ignoreCase", ignoreCase)
		for _, cwd := range []string{".", "src", "Mixed"} {
			want := strings.Fields(git("-C", cwd, "ls-files", "--others", "--exclude-standard", "--exclude=.gitignore"))
			same(t, slices.Sorted(slices.Values(paths(scan(t, filepath.Join(dir, cwd), Limits{}, ".")))), want)
		}
	}
}

func TestOwnFilesAndSecretsStayOut(t *testing.T) {
	const export, header = "palabre-x-2026-01-02T03-04-05-006Z.debate.md", "-----BEGIN OPENSSH PRIVATE KEY-----"
	dir := tree(t, map[string]string{
		".palabre/" + export: "", ".palabre/sessions/a.jsonl": "", ".palabre/modes/m.yaml": "", "notes/" + export: "", "node_modules/a": "",
		".env": "A=1", ".env.local": "A=1", ".env.example": "A=",
		"deploy": header + "\nAAAAAAAAAAAAAAAAAAAA", "account.json": `{"k": "` + header + `\nAAAAAAAAAAAAAAAAAAAA"}`, "pem.go": `"` + header + `"`,
	})
	c := scan(t, dir, Limits{}, ".")
	same(t, paths(c), []string{".env.example", ".palabre/modes/m.yaml", "pem.go"})
	const secret = "Context ignored (likely a secret; --files would send it): "
	same(t, c.Warnings(), []string{secret + ".env", secret + ".env.local", secret + "account.json", secret + "deploy"})
	same(t, paths(scan(t, dir, Limits{}, ".palabre")), []string{".palabre/modes/m.yaml", ".palabre/" + export})
	c, _ = Load(t.Context(), dir, []string{".env"}, nil, Limits{})
	same(t, paths(c), []string{".env"})
}

func TestLinksAreNotFollowed(t *testing.T) {
	dir := tree(t, map[string]string{"outside": "", "src/a": ""})
	for link, target := range map[string]string{"out": "../outside", "self": "self", "up": "..", "gone": "nothing"} {
		if err := os.Symlink(target, filepath.Join(dir, "src", link)); err != nil {
			t.Skip(err)
		}
	}
	c := scan(t, dir, Limits{}, "src")
	same(t, paths(c), []string{"src/a"})
	same(t, c.Warnings(), []string{"Context ignored (symbolic link loop): src/self", "Context ignored (symbolic link loop): src/up"})
	same(t, paths(scan(t, dir, Limits{}, "src/out", "outside")), []string{"src/out"})
}

func TestManyWarningsBecomeOneLine(t *testing.T) {
	files := map[string]string{".env": ""}
	for i := range 20 {
		files[fmt.Sprintf("f%02d", i)] = "x"
	}
	c := scan(t, tree(t, files), Limits{MaxTotalBytes: 2}, ".")
	same(t, len(c.Warnings()), 19)
	same(t, c.TerminalWarnings(), []string{
		"Context ignored 19 paths: 1 likely a secret (.env), 18 over the total size limit (f02, ...). `palabre context scan --json` lists them.",
	})
}

func TestScanStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, tree(t, map[string]string{"a": ""}), nil, []string{"."}, Limits{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkScan walks folders of 100 files, each folder with a .gitignore of its own.
func BenchmarkScan(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			files := map[string]string{".gitignore": "*.log\n/build/\n**/tmp*\n"}
			for i := range size {
				folder := fmt.Sprintf("m%d/p%d/", i/1000, i/100)
				files[folder+".gitignore"], files[fmt.Sprintf("%sfile%d.go", folder, i)] = "*.out\n", strings.Repeat("x", 100)
			}
			dir := tree(b, files)
			for b.Loop() {
				if c := scan(b, dir, Limits{}, "."); len(c.Files)+len(c.Skipped) != size {
					b.Fatalf("%d kept and %d skipped", len(c.Files), len(c.Skipped))
				}
			}
		})
	}
}
