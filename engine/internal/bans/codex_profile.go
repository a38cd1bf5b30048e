package bans

import (
	"crypto/rand"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CodexLoopback is the network table of a profile whose commands reach only their own loopback.
// It opens the whole network unless the feature CodexProxy is on, whose list of allowed hosts is then empty.
const (
	CodexLoopback = "{enabled=true,allow_local_binding=true}"
	CodexProxy    = "network_proxy"
)

// profile returns the arguments for a copy of a profile that has no network, and writes only where access says.
// It also denies the path rules, if any: once a path is denied, Codex lets no command out of its sandbox.
func (c codexConfig) profile(profile, rules string, access CodexAccess) ([]string, error) {
	if !isCustom(profile) && rules == "" && !access.Write {
		return nil, nil
	}
	var major, minor int
	if _, err := fmt.Sscanf(c.version, "%d.%d", &major, &minor); err != nil || major == 0 && minor < oldestWithProfiles {
		return nil, fmt.Errorf("its release %q has no permission profiles to hold it with; upgrade it", c.version)
	}
	filesystem, roots, name := map[string]any{}, map[string]any{}, profile
	for seen := map[string]bool{}; isCustom(name); name = c.Permissions[name].Extends {
		own, known := c.Permissions[name]
		if !known || seen[name] {
			return nil, fmt.Errorf("its permission profile %q is not defined in a config.toml, so its bans would be lost; define it there", name)
		}
		seen[name] = true
		inherit(filesystem, own.Filesystem)
		inherit(roots, own.Roots)
	}
	access.apply(filesystem, roots)
	if rules != "" {
		filesystem[rules] = "deny"
	}
	table := map[string]any{"filesystem": filesystem, "workspace_roots": roots}
	// A profile that extends nothing reads only what it lists.
	if name != "" || profile == "" {
		table["extends"] = ":read-only"
	}
	// The name is random, so that no config file can add to this profile.
	name = "palabre-" + strings.ToLower(rand.Text()[:8])
	args := []string{"-c", "default_permissions=" + name, "-c", "permissions." + name + "=" + TOML(table)}
	if access.Loopback {
		args = append(args, "-c", "permissions."+name+".network="+CodexLoopback, "--enable", CodexProxy)
	}
	return args, nil
}

// apply changes the tables of the user's profile, so that its bans cover the copy and it writes nowhere else.
func (a CodexAccess) apply(filesystem, roots map[string]any) {
	const ownRoots = ":workspace_roots"
	if a.Copy != nil {
		for path, access := range maps.Clone(filesystem) {
			if inCopy, ok := a.Copy.Counterpart(path); ok {
				filesystem[inCopy] = access
			}
		}
		// Commands can read the checkout, which is no longer among the roots.
		inProject, _ := filesystem[ownRoots].(map[string]any)
		for path, access := range inProject {
			if access == "deny" {
				filesystem[filepath.Join(a.Copy.Origin, path)] = access
			}
		}
	}
	if !a.Write {
		replaceWrites(filesystem, func(table map[string]any, key string) { table[key] = "read" })
		return
	}
	// A "read" in place of a "write" would now be a ban, as would one for the whole project.
	replaceWrites(filesystem, func(table map[string]any, key string) { delete(table, key) })
	if filesystem[ownRoots] == "read" {
		delete(filesystem, ownRoots)
	}
	if table, ok := filesystem[ownRoots].(map[string]any); ok && table["."] == "read" {
		delete(table, ".")
	}
	roots[a.Copy.Root] = true
	if access := filesystem[a.Copy.Root]; access == nil || access == "read" {
		filesystem[a.Copy.Root] = "write"
	}
	filesystem[a.Copy.Cache] = "write"
	filesystem[filepath.Join(a.Copy.Root, ".git")] = "read"
}

// replaceWrites calls replace for each entry that allows writing, at any depth.
func replaceWrites(table map[string]any, replace func(table map[string]any, key string)) {
	for key, value := range table {
		if nested, ok := value.(map[string]any); ok {
			replaceWrites(nested, replace)
		} else if value == "write" {
			replace(table, key)
		}
	}
}

// inherit copies the entries that a profile does not have itself.
func inherit(into, from map[string]any) {
	for key, value := range from {
		nested, isTable := value.(map[string]any)
		if _, has := into[key]; !has && value != nil {
			into[key] = value
			if isTable {
				into[key] = map[string]any{}
			}
		}
		if own, ok := into[key].(map[string]any); ok {
			inherit(own, nested)
		}
	}
}

// TOML writes a value on one line, as Codex takes it after -c.
func TOML(value any) string {
	switch v := value.(type) {
	case string:
		return tomlString(v)
	case []string:
		var items []string
		for _, item := range v {
			items = append(items, tomlString(item))
		}
		return "[" + strings.Join(items, ",") + "]"
	case map[string]any:
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, tomlString(key)+"="+TOML(v[key]))
		}
		return "{" + strings.Join(entries, ",") + "}"
	}
	return fmt.Sprint(value)
}

// tomlString avoids double quotes where it can, since they do not pass a Windows shell wrapper.
func tomlString(s string) string {
	if !strings.Contains(s, "'") && !strings.ContainsFunc(s, unicode.IsControl) {
		return "'" + s + "'"
	}
	// strconv.Quote has escapes that TOML lacks, such as \x01.
	quoted := []byte{'"'}
	for _, r := range s {
		switch {
		case unicode.IsControl(r):
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		default:
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(quoted) + `"`
}
