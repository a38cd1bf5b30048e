package main

import (
	"errors"
	"io"
	"strings"
	"testing"

	"palabre/engine"
	"palabre/engine/driver"
)

func TestBothAgentsAnswerInOrder(t *testing.T) {
	var out strings.Builder
	err := run(t.Context(), "How do I undo a commit?", &out)
	want := "careful (scripted): git revert adds a commit that undoes it.\nbold (scripted): git reset HEAD~ takes it back.\n"
	if err != nil || out.String() != want {
		t.Errorf("got %q and the error %v, want %q", out.String(), err, want)
	}
}

func TestTheDriversFailureEndsTheRun(t *testing.T) {
	err := run(t.Context(), "What is a monad?", io.Discard)
	if failure, ok := errors.AsType[*engine.Failure](err); !ok || failure.Kind != driver.KindEmptyOutput || failure.Agent != "careful" {
		t.Errorf("got %#v, want careful's empty-output", err)
	}
}
