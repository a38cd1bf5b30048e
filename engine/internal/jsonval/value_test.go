package jsonval_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"palabre/engine/internal/jsonval"
)

func TestAValuePastALimitIsRefused(t *testing.T) {
	var deep any
	for range 10_001 {
		deep = []any{deep}
	}
	for limit, value := range map[string]any{
		"parts": make([]any, jsonval.MaxValues),
		"MiB":   slices.Repeat([]any{strings.Repeat("x", 1<<20)}, 65),
		"deep":  deep,
	} {
		if _, err := jsonval.Normalize(value); !errors.Is(err, jsonval.ErrTooLarge) || !strings.Contains(err.Error(), limit) {
			t.Errorf("past the limit of %s: %v", limit, err)
		}
	}
}

func TestCommasInTextAreNotParts(t *testing.T) {
	commas := strings.Repeat(",", jsonval.MaxValues+1)
	if value, err := jsonval.Decode([]byte(`"\"` + commas + `"`)); err != nil || value != `"`+commas {
		t.Errorf("the text was not read back: %v", err)
	}
}
