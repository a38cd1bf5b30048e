package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Closest returns the candidate that word is most likely a typo of, or "".
func Closest(word string, candidates []string) string {
	const maxWordBytes = 200
	if len(word) > maxWordBytes {
		return ""
	}
	best, bestDistance := "", min(3, (utf8.RuneCountInString(word)+2)/3)+1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Hint finishes a message about an unknown name: `did you mean "x"?` when one
// candidate is close, otherwise the list of candidates.
func Hint(word string, candidates []string) string {
	const maxListed = 20
	switch closest := Closest(word, candidates); {
	case closest != "":
		return fmt.Sprintf("did you mean %q?", closest)
	case len(candidates) == 0:
		return "there are none"
	case len(candidates) > maxListed:
		return "choose from " + strings.Join(candidates[:maxListed], ", ") + ", ..."
	}
	return "choose from " + strings.Join(candidates, ", ")
}
