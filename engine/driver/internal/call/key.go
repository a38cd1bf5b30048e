package call

import (
	"fmt"
	"strings"

	"palabre/engine/driver"
)

// CheckKeyName refuses an apiKeyEnv that is not a variable name. The error does not quote it, since it may be the key.
func CheckKeyName(cfg driver.Config) error {
	const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
	if strings.ContainsFunc(cfg.APIKeyEnv, func(r rune) bool { return !strings.ContainsRune(nameCharacters, r) }) {
		return fmt.Errorf("the apiKeyEnv of agent %q must be the name of an environment variable, such as OPENAI_API_KEY, not the key itself", cfg.Name)
	}
	return nil
}

// LoadKey reads the key that the agent's apiKeyEnv names, if any. Send then passes it on, and no message or reply holds it.
func (c *Call) LoadKey() error {
	if c.Config.APIKeyEnv == "" {
		return nil
	}
	c.key = secret(strings.TrimSpace(Getenv(c.Config, c.Config.APIKeyEnv)))
	if c.key == "" {
		return c.Fail(driver.KindAuthFailed, driver.Details{}, "has no key; set the environment variable %s", c.Config.APIKeyEnv)
	}
	return nil
}

// Hide takes the key out of a server's words. Servers quote the key that they refuse.
func (c *Call) Hide(words string) string { return c.key.hide(Tidy(words)) }

type secret string

// minKeyLength keeps a placeholder such as "ollama" or "lm-studio" from being hidden wherever that word appears.
const minKeyLength = 10

func (key secret) hide(text string) string {
	if len(key) < minKeyLength {
		return text
	}
	return strings.ReplaceAll(text, string(key), "[key]")
}

// partialLength returns how many bytes at the end of text could be the start of the key.
func (key secret) partialLength(text string) int {
	if len(key) < minKeyLength {
		return 0
	}
	for n := min(len(key), len(text)); n > 0; n-- {
		if strings.HasSuffix(text, string(key[:n])) {
			return n
		}
	}
	return 0
}
