package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"palabre/engine/internal/proc"
)

const (
	ownerPattern = `[A-Za-z0-9][A-Za-z0-9_-]*`
	repoPattern  = `\.*[A-Za-z0-9_-][A-Za-z0-9._-]*` // never only dots, which would climb the API's path
)

// IsRepositoryPattern reports whether s can stand in Config.ReviewRepositories: owner/repo or owner/*.
func IsRepositoryPattern(s string) bool {
	return regexp.MustCompile(`^` + ownerPattern + `/(\*|` + repoPattern + `)$`).MatchString(s)
}

// A pullRequest is reached through gh, which holds the user's login.
type pullRequest struct {
	url, owner, repo, number string
}

func parsePullRequest(url string) *pullRequest {
	match := regexp.MustCompile(`^https://github\.com/((` + ownerPattern + `)/` + repoPattern + `)/pull/([1-9][0-9]{0,9})$`).FindStringSubmatch(url)
	if match == nil {
		return nil
	}
	return &pullRequest{url: url, repo: match[1], owner: match[2], number: match[3]}
}

// api returns a call to the pull request's endpoint, or to one below it.
func (p *pullRequest) api(below string, args ...string) proc.Command {
	return proc.Command{
		Name: "gh", Args: append([]string{"api", "--hostname", "github.com", "repos/" + p.repo + "/pulls/" + p.number + below}, args...),
		Env: []string{"GH_PROMPT_DISABLED=1", "GH_PAGER=cat"}, Timeout: time.Minute, MaxOutput: 2 << 20,
	}
}

// reviewInput is what the reviewer is given.
type reviewInput struct {
	PR      string `json:"pr"`
	HeadSHA string `json:"headSha"`
	Title   string `json:"title"`
	Body    string `json:"body"`
	Diff    string `json:"diff"`
}

var errChanged = errors.New("the pull request changed")

// describe returns an open pull request without its diff.
func (p *pullRequest) describe(ctx context.Context) (reviewInput, error) {
	out := run(ctx, p.api(""))
	if err := out.failure(); err != nil {
		return reviewInput{}, fmt.Errorf("gh: %w", err)
	}
	var answer struct {
		Number             int
		State, Title, Body string
		Head               struct{ SHA string }
		Base               struct {
			Repo struct {
				FullName string `json:"full_name"`
			}
		}
	}
	if json.Unmarshal([]byte(out.stdout), &answer) != nil || strconv.Itoa(answer.Number) != p.number ||
		!strings.EqualFold(answer.Base.Repo.FullName, p.repo) || !regexp.MustCompile(`^[0-9a-f]{40,64}$`).MatchString(answer.Head.SHA) {
		return reviewInput{}, errors.New("GitHub's answer is not about that pull request; has the repository moved?")
	}
	if answer.State != "open" {
		return reviewInput{}, fmt.Errorf("%w: it is no longer open", errChanged)
	}
	return reviewInput{PR: p.url, HeadSHA: answer.Head.SHA, Title: answer.Title, Body: answer.Body}, nil
}

// checkHead returns nil when the pull request is open with that commit at its head.
func (p *pullRequest) checkHead(ctx context.Context, commit string) error {
	now, err := p.describe(ctx)
	if err == nil && now.HeadSHA != commit {
		return fmt.Errorf("%w: its head is now %s", errChanged, now.HeadSHA)
	}
	return err
}

// read returns the pull request with the diff of exactly its head commit.
func (p *pullRequest) read(ctx context.Context) (reviewInput, error) {
	m, err := p.describe(ctx)
	if err != nil {
		return m, err
	}
	out := run(ctx, p.api("", "-H", "Accept: application/vnd.github.diff"))
	if err := out.failure(); err != nil {
		return m, fmt.Errorf("gh: %w", err)
	}
	m.Diff = out.stdout
	return m, p.checkHead(ctx, m.HeadSHA)
}

// comment posts a review that neither approves nor blocks. attempted is false only when gh never ran.
func (p *pullRequest) comment(ctx context.Context, commit, body string) (url string, attempted bool, err error) {
	review, err := json.Marshal(map[string]string{"event": "COMMENT", "commit_id": commit, "body": body})
	if err != nil {
		return "", false, err
	}
	post := p.api("/reviews", "--method", "POST", "--input", "-")
	post.Stdin = bytes.NewReader(review)
	out := run(ctx, post)
	if err := out.failure(); err != nil {
		return "", out.started, fmt.Errorf("gh: %w", err)
	}
	var answer struct {
		URL string `json:"html_url"`
	}
	if json.Unmarshal([]byte(out.stdout), &answer) != nil ||
		!regexp.MustCompile(`(?i)^`+regexp.QuoteMeta(p.url)+`#pullrequestreview-[0-9]+$`).MatchString(answer.URL) {
		return "", true, errors.New("GitHub's answer names no review")
	}
	return answer.URL, true, nil
}
