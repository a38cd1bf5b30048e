package config

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"palabre/engine/text"
	"palabre/presets"
)

const rolesKey = "roles"

// decodeRoles leaves out an entry that is no instruction.
func (c *Config) decodeRoles() {
	all := c.root.at(rolesKey)
	if !all.missing() && !all.isObject() {
		c.wrongType([]string{rolesKey}, "an object with an instruction for each role")
	}
	for _, m := range all.object {
		var instruction string
		if json.Unmarshal(m.raw, &instruction) != nil || strings.TrimSpace(instruction) == "" {
			c.wrongType([]string{rolesKey, m.key}, "the role's instruction, as a string")
			continue
		}
		if c.Roles == nil {
			c.Roles = map[string]string{}
		}
		c.Roles[m.key] = strings.TrimSpace(instruction)
	}
}

// RoleNames lists the built-in roles, then the config's own in file order.
func (c *Config) RoleNames() []string {
	names := presets.RoleNames()
	for _, m := range c.root.at(rolesKey).object {
		if !slices.Contains(names, m.key) {
			names = append(names, m.key)
		}
	}
	return names
}

// Role returns one of RoleNames, which may be written in another case.
func (c *Config) Role(written string) (string, error) {
	names := c.RoleNames()
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(written)) })
	if at < 0 {
		return "", fmt.Errorf("unknown role %q; %s", written, text.Hint(written, names))
	}
	return names[at], nil
}
