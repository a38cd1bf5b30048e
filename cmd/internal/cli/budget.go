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
		written := f.MaxDuration
		if _, err := strconv.ParseFloat(written, 64); err == nil {
			written += "s"
		}
		if b.Duration, err = time.ParseDuration(written); err != nil || b.Duration <= 0 {
			durationErr = fmt.Errorf("--max-duration takes seconds or a time such as 10m, not %q", f.MaxDuration)
		}
	}
	return b, errors.Join(callsErr, tokensErr, costErr, durationErr)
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
