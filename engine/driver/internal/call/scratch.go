package call

import (
	"os"
	"path/filepath"
)

// Scratch returns a private folder that lasts until Close.
func (c *Call) Scratch() (string, error) {
	if c.scratch != "" {
		return c.scratch, nil
	}
	var err error
	c.scratch, err = os.MkdirTemp("", "palabre-")
	return c.scratch, c.scratchError(err)
}

// ScratchFile writes a file in Scratch and returns its path.
func (c *Call) ScratchFile(name string, content []byte) (string, error) {
	dir, err := c.Scratch()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, c.scratchError(os.WriteFile(path, content, 0o600))
}

func (c *Call) scratchError(err error) error {
	if err == nil {
		return nil
	}
	return c.Refuse("needs a temporary file: %v; point TMPDIR at a folder with room", err)
}

// Close removes the Scratch folder.
func (c *Call) Close() {
	if c.scratch != "" {
		_ = os.RemoveAll(c.scratch) // the system cleans up what we cannot
	}
}
