package builtin

import (
	"palabre/engine/driver"
)

func Registry() driver.Registry { panic(0) }
