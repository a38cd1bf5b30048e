package drivertest

import (
	"testing"

	"palabre/engine/driver"
)

func Run(t *testing.T, subject Subject) { panic(0) }

type Script struct {
	Pieces []string
	Echo   bool
	Silent bool
	Fail   driver.Kind
	Gate   string
}

func (Script) Play(model string, prompt string, send func(piece string)) { panic(0) }

type Subject struct {
	Open func(t *testing.T, cfg driver.Config, script Script) (driver.Driver, error)
	Skip map[string]string
}
