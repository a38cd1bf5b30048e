package opencode

import (
	"palabre/engine/driver"
)

func New(cfg driver.Config) (driver.Driver, error) { panic(0) }
