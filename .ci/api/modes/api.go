package modes

import (
	"embed"
)

var FS embed.FS

func Names() []string { panic(0) }

var Prelude string
