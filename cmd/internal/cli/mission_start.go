package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/mission"
	"palabre/engine"
	"palabre/engine/relay"
)

type missionStartCmd struct {
	Words       []string `arg:"" optional:""`
	From        string   `placeholder:"AGENT:UUID" help:"Who is asking; only a label."`
	To          string   `placeholder:"AGENT:UUID" help:"The conversation to ask."`
	Criteria    string   `placeholder:"TEXT" help:"How to tell that the objective is met."`
	Tasks       string   `placeholder:"LIST" help:"What a step may ask for: consult, review."`
	MaxSteps    string   `placeholder:"N" help:"From 1 to 100."`
	MaxDuration string   `placeholder:"SECONDS" help:"From 10 to 86400."`
	Timeout     string   `placeholder:"SECONDS" help:"For one step, from 10 to 3600."`
	Mode        string   `placeholder:"FILE" help:"Your own variation of the mission mode."`
}

func (c missionStartCmd) Run(ctx context.Context, a *app) error {
	var m mission.Mission
	mode, inputs, err := c.read(ctx, a)
	if err != nil {
		err = mission.AsError(err, mission.InvalidArguments)
	} else {
		m, err = a.StartMission(ctx, mode, inputs)
	}
	return a.printMission("start", m, 0, err)
}

func (c missionStartCmd) read(ctx context.Context, a *app) (*engine.Mode, map[string]any, error) {
	if err := checkMissionWords("start", c.Words, `"objective"`); err != nil {
		return nil, nil, err
	}
	if a.TrustAll && c.Mode == "" {
		return nil, nil, errors.New("--trust-config goes only with --mode here; trust a config with `palabre config --trust-config`")
	}
	mode, _, err := a.Catalog().Mode(cmp.Or(c.Mode, legacy.MissionMode))
	if err != nil {
		return nil, nil, err
	}
	if err := a.Trust().RequireMode(ctx, mode, nil); err != nil {
		return nil, nil, err
	}
	inputs, err := c.inputs(mode)
	return mode, inputs, err
}

// inputs translates the flags. Their bounds and defaults are the mode's.
func (c missionStartCmd) inputs(mode *engine.Mode) (map[string]any, error) {
	if err := cmp.Or(required("from", c.From), required("to", c.To), required("criteria", c.Criteria)); err != nil {
		return nil, err
	}
	if strings.TrimSpace(c.Words[0]) == "" || strings.TrimSpace(c.Criteria) == "" {
		return nil, errors.New("neither the objective nor --criteria can be blank")
	}
	from, fromErr := relay.ParseRef(c.From)
	to, toErr := relay.ParseRef(c.To)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	if from.Session == to.Session {
		return nil, errors.New("--from and --to name the same conversation")
	}
	inputs := map[string]any{engine.Subject: c.Words[0], "from": from.String(), "to": to.String()}
	declared := mode.Inputs()
	for _, given := range []struct{ flag, input, typed string }{
		{"criteria", "criteria", c.Criteria}, {"tasks", "tasks", c.Tasks}, {"max-steps", "maxSteps", c.MaxSteps},
		{"max-duration", "maxDuration", c.MaxDuration}, {"timeout", "timeout", c.Timeout},
	} {
		if given.typed == "" {
			continue
		}
		at := slices.IndexFunc(declared, func(input engine.Input) bool { return input.Name == given.input })
		if at < 0 {
			return nil, fmt.Errorf("--%s: mode %q has no input %s", given.flag, mode.Name(), given.input)
		}
		var err error
		if inputs[given.input], err = declared[at].Parse(given.typed); err != nil {
			return nil, fmt.Errorf("--%s: %w", given.flag, err)
		}
	}
	return inputs, nil
}
