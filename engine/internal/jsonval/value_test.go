package jsonval_test

import (
	"encoding/json"
	"errors"
	"reflect"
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

func TestShowGivesTheStartOfTheWholeValue(t *testing.T) {
	long := strings.Repeat("é", 500)
	for _, value := range []any{long, []any{1, long, 2}, slices.Repeat([]any{[]any{}}, 500), map[string]any{"b": long, "a": slices.Repeat([]any{0}, 500)}} {
		whole, _ := jsonval.Encode(value)
		if got, want := jsonval.Show(value), strings.ToValidUTF8(string(whole[:120]), "")+"..."; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRawJSONInAValueIsDecoded(t *testing.T) {
	got, err := jsonval.Normalize(map[string]json.RawMessage{"a": []byte(`[1, "b"]`)})
	if want := map[string]any{"a": []any{1, "b"}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
