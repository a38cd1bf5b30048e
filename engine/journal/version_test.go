package journal

import (
	"errors"
	"testing"
)

func TestEveryOlderVersionIsRead(t *testing.T) {
	const lines = `{"v":1,"type":"header"}` + "\n" + `{"v":2,"type":"result"}` + "\n"
	if records, _, err := parse([]byte(lines), 3); len(records) != 2 || err != nil {
		t.Errorf("a later palabre reads %d records, with error %v", len(records), err)
	}
	if _, _, err := parse([]byte(lines), 1); !errors.Is(err, ErrNewer) {
		t.Errorf("an earlier palabre gives %v", err)
	}
}
