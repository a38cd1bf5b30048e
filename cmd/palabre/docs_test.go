package main

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["run-examples"] = runExamples }

// runExamples runs each line that calls palabre in the sh blocks of a page.
func runExamples(ts *testscript.TestScript, _ bool, args []string) {
	page, ran := ts.ReadFile(filepath.Join(ts.Getenv("PROJECT"), args[0])), 0
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if strings.HasPrefix(line, "palabre ") || strings.Contains(line, "| palabre ") {
				ts.Logf("%s", line)
				ts.Check(ts.Exec("sh", "-c", line))
				ran++
			}
		}
	}
	if ran == 0 {
		ts.Fatalf("%s has no example", args[0])
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, page := range append(pages, "../../README.md", "../../examples/README.md") {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(string(content), ""), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !hasHeading(target, match[2]) {
				t.Errorf("%s: the link %s leads nowhere", page, match[0])
			}
		}
	}
}

func TestArchivesHoldWhatTheReadmeLinksTo(t *testing.T) {
	config, configErr := os.ReadFile("../../.goreleaser.yaml")
	readme, readmeErr := os.ReadFile("../../README.md")
	files := regexp.MustCompile(`files: \[(.*)\]`).FindSubmatch(config)
	if files == nil || readmeErr != nil {
		t.Fatal("no list of files, or no README:", configErr, readmeErr)
	}
	for _, link := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(string(readme), -1) {
		holds := func(pattern string) bool {
			matched, _ := path.Match(pattern, link[1])
			return matched || strings.HasPrefix(link[1], pattern+"/")
		}
		if !slices.ContainsFunc(strings.Split(string(files[1]), ", "), holds) {
			t.Errorf("the archives lack %s", link[1])
		}
	}
}

func hasHeading(page, anchor string) bool {
	content, _ := os.ReadFile(page)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(string(content)) {
		if title := strings.TrimSpace(punctuation.ReplaceAllString(line, "")); line[0] == '#' && strings.EqualFold(strings.ReplaceAll(title, " ", "-"), anchor) {
			return true
		}
	}
	return false
}
