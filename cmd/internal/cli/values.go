package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"palabre/engine"
)

type budgetFlags struct {
	MaxCalls    *int     `placeholder:"N" help:"Most agent calls."`
	MaxDuration string   `placeholder:"TIME" help:"Most time at work: seconds, or a time such as 10m."`
	MaxTokens   *int     `placeholder:"N" help:"Most tokens, in and out, among those that agents report."`
	MaxCost     *float64 `placeholder:"USD" help:"Most US dollars, among those that agents report."`
}

func (f budgetFlags) budget() (b engine.Budget, err error) {
	var callsErr, tokensErr, costErr, durationErr error
	b.Calls, callsErr = positive("--max-calls", f.MaxCalls)
	b.Tokens, tokensErr = positive("--max-tokens", f.MaxTokens)
	b.Cost, costErr = positive("--max-cost", f.MaxCost)
	if f.MaxDuration != "" {
		if b.Duration, err = parseDuration(f.MaxDuration); err != nil {
			durationErr = fmt.Errorf("--max-duration %w", err)
		}
	}
	return b, errors.Join(callsErr, tokensErr, costErr, durationErr)
}

func parseDuration(written string) (time.Duration, error) {
	withUnit := written
	if _, err := strconv.ParseFloat(written, 64); err == nil {
		withUnit += "s"
	}
	d, err := time.ParseDuration(withUnit)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("takes seconds or a time such as 10m, not %q", written)
	}
	return d, nil
}

// A duration is the value of a flag that takes seconds or a time.
type duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *duration) UnmarshalText(written []byte) error {
	parsed, err := parseDuration(string(written))
	if err != nil {
		return fmt.Errorf("it %w", err)
	}
	*d = duration(parsed)
	return nil
}

func positive[T int | float64](flag string, value *T) (T, error) {
	switch {
	case value == nil:
		return 0, nil
	case *value > 0 && !math.IsInf(float64(*value), 0):
		return *value, nil
	}
	return 0, fmt.Errorf("%s must be above 0, not %v", flag, *value)
}

func required(flag, value string) error {
	if value == "" {
		return fmt.Errorf("--%s is required", flag)
	}
	return nil
}

// wholeNumber reads a flag's value within bounds, or gives 0 when the flag is absent.
func wholeNumber(flag, written string, least, most uint64) (int, error) {
	if written == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(written, 10, 31)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("--%s takes a whole number from %d to %d, not %q", flag, least, most, written)
	}
	return int(n), nil
}
