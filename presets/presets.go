// Package presets bundles the built-in presets and roles.
package presets

import (
	"embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// FS holds one <name>.yaml for each built-in preset.
//
//go:embed *.yaml
var FS embed.FS

//go:embed order.txt
var order string

//go:embed roles.json
var rolesJSON []byte

// Names lists the built-in presets in catalog order.
func Names() []string { return strings.Fields(order) }

// A Role is a stance that an agent is asked to take.
type Role struct {
	Name        string `json:"name"`
	Instruction string `json:"instruction"`
}

var roles = sync.OnceValue(func() (all []Role) {
	if err := json.Unmarshal(rolesJSON, &all); err != nil {
		panic("presets: roles.json: " + err.Error())
	}
	return all
})

// Roles lists the roles in catalog order.
func Roles() []Role { return slices.Clone(roles()) }

// RoleNames lists the names of Roles.
func RoleNames() []string {
	var names []string
	for _, role := range roles() {
		names = append(names, role.Name)
	}
	return names
}
