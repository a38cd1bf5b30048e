package home

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/huh"
	"gopkg.in/yaml.v3"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/runner"
	"palabre/engine"
)

type presetFile struct {
	Version int                     `yaml:"version"`
	Name    string                  `yaml:"name"`
	Mode    string                  `yaml:"mode"`
	Seats   map[string][]presetPick `yaml:"seats,omitempty"`
	Inputs  map[string]any          `yaml:"inputs,omitempty"`
}

type presetPick struct {
	Agent string `yaml:"agent,omitempty"`
	Model string `yaml:"model,omitempty"`
	Role  string `yaml:"role,omitempty"`
}

func (sc *screens) askPresetName(ctx context.Context, req runner.Request) error {
	var name string
	taken := catalog.Names(slices.Concat(sc.runner.Catalog().Presets(), sc.runner.Catalog().Modes()))
	control := sc.Line(sc.Say("Name of the preset", "Nom du preset"), &name).
		Description(sc.Say("It keeps the agents and inputs, not the subject or files.", "Il garde les agents et les entrées, sans le sujet ni les fichiers.")).
		Validate(func(name string) error {
			switch {
			case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
				return errors.New(sc.Say("Use small letters, digits and dashes.", "Utilisez des minuscules, des chiffres et des tirets."))
			case slices.Contains(taken, name):
				return errors.New(sc.Say("A preset or a mode has that name already.", "Un preset ou un mode porte déjà ce nom."))
			}
			return nil
		})
	if err := sc.Fill(ctx, huh.NewGroup(control)); err != nil {
		return err
	}
	path, err := sc.savePreset(name, req)
	if err == nil {
		sc.PrintNote(sc.Sayf("Saved %s\nRun it with: palabre %s \"subject\"", "%s est enregistré\nPour le lancer : palabre %s \"sujet\"", path, name))
	}
	return err
}

// savePreset writes req in the project, and returns the path from there. It leaves no file that does not load.
func (sc *screens) savePreset(name string, req runner.Request) (string, error) {
	path := filepath.Join(".palabre", "presets", name+".yaml")
	absolute := filepath.Join(sc.runner.Dir, path)
	preset := presetFile{Version: 1, Name: name, Mode: refOf(req.Mode.Path(), sc.runner.Catalog().Modes()), Seats: map[string][]presetPick{}, Inputs: req.Preset.Inputs()}
	if preset.Mode == req.Mode.Path() && !filepath.IsAbs(preset.Mode) {
		preset.Mode = filepath.ToSlash(filepath.Join("..", "..", preset.Mode))
	}
	maps.Copy(preset.Inputs, req.Inputs)
	delete(preset.Inputs, engine.Subject)
	for _, layer := range []map[string][]engine.Pick{req.Preset.Seats(), req.Seats} {
		for seat, picks := range layer {
			if len(picks) > 0 {
				preset.Seats[seat] = presetPicks(picks)
			}
		}
	}
	var content bytes.Buffer
	encoder := yaml.NewEncoder(&content)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(preset), encoder.Close(), os.MkdirAll(filepath.Dir(absolute), 0o755)); err != nil {
		return "", err
	}
	file, err := os.OpenFile(absolute, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", err
	}
	_, err = content.WriteTo(file)
	if err = errors.Join(err, file.Close()); err == nil {
		_, err = sc.runner.Catalog().Preset(absolute)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(absolute))
	}
	return path, nil
}

// presetPicks writes the role that was chosen for a seat on each of its agents.
func presetPicks(picks []engine.Pick) (written []presetPick) {
	style := slices.IndexFunc(picks, func(p engine.Pick) bool { return p.Agent == "" })
	for _, pick := range picks {
		if style >= 0 && picks[style].Role != "" {
			pick.Role = picks[style].Role
		}
		if pick.Agent != "" || runner.AgentNames(picks) == nil {
			written = append(written, presetPick(pick))
		}
	}
	return written
}
