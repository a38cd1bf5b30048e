package presets

import (
	"embed"
)

var FS embed.FS

func Names() []string { panic(0) }

type Role struct {
	Name        string
	Instruction string
}

func RoleNames() []string { panic(0) }
func Roles() []Role       { panic(0) }
