package cli

import (
	"palabre/engine/driver"
)

func New(cfg driver.Config) (driver.Driver, error)         { panic(0) }
func NewTerminal(cfg driver.Config) (driver.Driver, error) { panic(0) }
