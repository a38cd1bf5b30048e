package script

import (
	"time"

	"palabre/engine/driver"
)

func New(cfg driver.Config) (driver.Driver, error) { panic(0) }
func Paced(pause time.Duration) driver.Factory     { panic(0) }
