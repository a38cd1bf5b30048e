package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
	"palabre/engine/text"
)

// refuseSwallowedSubject explains `--files a.go "Is this right?"`, where the list takes the subject too.
func refuseSwallowedSubject(flags *runFlags, lastListed string) error {
	for _, list := range []words{flags.Files, flags.Context, {lastListed}} {
		if flags.Subject != "" || flags.Words != nil || len(list) == 0 {
			continue
		}
		if last := list[len(list)-1]; strings.Contains(last, " ") {
			if _, err := os.Stat(last); err != nil {
				return fmt.Errorf("%q was read as part of the list before it; put the subject first, or after --subject", last)
			}
		}
	}
	return nil
}

func (a *app) readSubject(ctx context.Context, flags *runFlags, implied bool, req *request) (err error) {
	subject := cmp.Or(flags.Subject, strings.Join(flags.Words, " "))
	if req.preset == nil {
		if err := a.refusePresetTypo(flags); err != nil {
			return err
		}
	}
	switch {
	case implied && flags.Subject == "" && len(flags.Words) == 1 && flags.Mode == "" && req.preset == nil && !strings.ContainsAny(subject, " \t\n"):
		return fmt.Errorf("%q is no command, mode or preset; to use one word as the subject, write: palabre run %s", subject, subject)
	case flags.Subject == "-":
		if subject, err = a.readAll(ctx, "-"); err != nil {
			return err
		}
		subject = strings.TrimSpace(subject)
	}
	if subject != "" {
		req.inputs[engine.Subject] = subject
	}
	return nil
}

// refusePresetTypo catches a first word that stands where a preset would, before a whole subject.
func (a *app) refusePresetTypo(flags *runFlags) error {
	if len(flags.Words) == 0 || strings.ContainsAny(flags.Words[0], " \t\n") {
		return nil
	}
	first, names := flags.Words[0], catalog.Names(a.catalog().Presets())
	standsAlone := flags.Subject != "" || len(flags.Words) == 2 && strings.Contains(flags.Words[1], " ")
	near, paired := text.Closest(first, names) != "", strings.Contains(first, "-")
	if standsAlone && (near || paired) || near && paired {
		return fmt.Errorf("there is no preset %q; %s", first, text.Hint(first, names))
	}
	return nil
}

const maxInputBytes = 16 << 20

// readAll returns the text of a file, or of stdin for "-".
func (a *app) readAll(ctx context.Context, path string) (string, error) {
	var data []byte
	done := make(chan error, 1)
	go func() { // a pipe or a terminal can block for ever, and Ctrl+C must still work
		var err error
		from := io.NopCloser(a.stdin)
		if path != "-" {
			from, err = os.Open(path)
		}
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(from, maxInputBytes+1))
			err = errors.Join(err, from.Close())
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", errors.New("cancelled")
	case err := <-done:
		if err != nil {
			return "", err
		}
	}
	content, err := text.Decode(data)
	if len(data) > maxInputBytes {
		err = fmt.Errorf("it is larger than %d MiB", maxInputBytes>>20)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %q: %w", path, err)
	}
	return content, nil
}
