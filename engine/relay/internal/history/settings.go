package history

import (
	"cmp"
	"reflect"
	"slices"
)

// Settings are the model and permissions of a Codex conversation, as a turn or a change records them.
type Settings struct {
	Cwd, Model, Effort string
	ReasoningEffort    string `json:"reasoning_effort"` // Effort, as a change spells it
	// ApprovalPolicy is a name, or an object of finer rules.
	ApprovalPolicy any `json:"approval_policy"`
	// Sandbox is the older, coarser form of Profile. Only a turn records it.
	Sandbox       Sandbox             `json:"sandbox_policy"`
	Profile       profile             `json:"permission_profile"`
	ActiveProfile struct{ ID string } `json:"active_permission_profile"`
}

// A Sandbox is one of Codex's standard sandboxes, with the options of its config file.
type Sandbox struct {
	Type            string   `json:"type,omitempty"`
	NetworkAccess   *bool    `json:"network_access,omitempty"`
	WritableRoots   []string `json:"writable_roots,omitempty"`
	ExcludeSlashTmp bool     `json:"exclude_slash_tmp"`
	ExcludeTmpdir   bool     `json:"exclude_tmpdir_env_var"`
}

type profile struct {
	Type, Network string
	FileSystem    struct{ Entries []access } `json:"file_system"`
}

type access struct {
	Access string
	Path   struct {
		Path  string
		Value struct{ Kind string } // of a special place
	}
}

// Thinking returns the reasoning effort, if one was chosen.
func (s Settings) Thinking() string { return cmp.Or(s.Effort, s.ReasoningEffort) }

// Network returns "enabled", "restricted" or "".
func (s Settings) Network() string {
	switch {
	case s.Profile.Network == "enabled", s.Profile.Network == "restricted":
		return s.Profile.Network
	case s.Sandbox.NetworkAccess == nil:
		return ""
	case *s.Sandbox.NetworkAccess:
		return "enabled"
	}
	return "restricted"
}

// StandardSandbox returns the sandbox that gives these permissions.
// Its Type is empty for custom permissions, since the nearest standard sandbox could allow more.
func (s Settings) StandardSandbox() Sandbox {
	switch s.Profile.Type {
	case "":
		return s.Sandbox
	case "disabled":
		return Sandbox{Type: "danger-full-access"}
	}
	box := Sandbox{NetworkAccess: new(s.Network() == "enabled"), ExcludeSlashTmp: true, ExcludeTmpdir: true}
	var readsAll, writes, writesProject bool
	for _, entry := range s.Profile.FileSystem.Entries {
		path, place := entry.Path.Path, entry.Path.Value.Kind
		writes = writes || entry.Access == "write"
		switch {
		case entry.Access == "read":
			readsAll = readsAll || place == "root"
		case entry.Access != "write":
			return Sandbox{}
		case place == "slash_tmp":
			box.ExcludeSlashTmp = false
		case place == "tmpdir":
			box.ExcludeTmpdir = false
		case place == "project_roots", path == s.Cwd:
			writesProject = true
		case !slices.Contains(box.WritableRoots, path):
			box.WritableRoots = append(box.WritableRoots, path)
		}
	}
	switch {
	case readsAll && writesProject:
		box.Type = "workspace-write"
		return box
	case readsAll && !writes:
		return Sandbox{Type: "read-only"}
	}
	return Sandbox{}
}

// SamePermissions reports whether both allow the same things.
func (s Settings) SamePermissions(other Settings) bool {
	if !reflect.DeepEqual(s.ApprovalPolicy, other.ApprovalPolicy) {
		return false
	}
	if s.Profile.Type == "" || other.Profile.Type == "" {
		return s.StandardSandbox().Type == other.StandardSandbox().Type
	}
	ours, theirs := s.Profile.FileSystem.Entries, other.Profile.FileSystem.Entries
	within := func(some, all []access) bool {
		return !slices.ContainsFunc(some, func(a access) bool { return !slices.Contains(all, a) })
	}
	return s.Profile.Type == other.Profile.Type && s.Network() == other.Network() && within(ours, theirs) && within(theirs, ours)
}
