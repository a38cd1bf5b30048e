package reasoning

import "strings"

type tag struct {
	text  string
	opens bool
}

// tags are matched without regard to case. Any closing tag ends any block, since models mix them up.
var tags = []tag{
	{"<think>", true}, {"</think>", false},
	{"<thinking>", true}, {"</thinking>", false},
	{"<thought>", true}, {"</thought>", false},
	{"<reasoning>", true}, {"</reasoning>", false},
	{"<seed:think>", true}, {"</seed:think>", false}, // Seed-OSS
	{"[THINK]", true}, {"[/THINK]", false}, // Magistral
	{"◁think▷", true}, {"◁/think▷", false}, // Kimi
	{"<|START_THINKING|>", true}, {"<|END_THINKING|>", false}, // Command
	{"<|begin_of_thought|>", true}, {"<|end_of_thought|>", false}, // OpenThinker
	{"<|channel>thought", true}, {"<channel|>", false}, // Gemma
	{"<|channel|>analysis<|message|>", true}, {"<|channel|>final<|message|>", false}, // gpt-oss
}

const tagStarts = "<[◁"

// nextTag returns the first tag in s and its place, or -1.
func nextTag(s string) (int, tag) { return search(s, false) }

// search is nextTag. With partial, it also finds the start of a tag at the end of s.
func search(s string, partial bool) (int, tag) {
	for at := 0; at < len(s); at++ {
		skip := strings.IndexAny(s[at:], tagStarts)
		if skip < 0 {
			break
		}
		at += skip
		for _, t := range tags {
			n := min(len(t.text), len(s)-at)
			if (partial || n == len(t.text)) && strings.EqualFold(s[at:at+n], t.text[:n]) {
				return at, t
			}
		}
	}
	return -1, tag{}
}
