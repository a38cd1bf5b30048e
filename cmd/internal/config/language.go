package config

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

// A Language is a BCP 47 tag in its usual spelling, such as "en" or "pt-BR".
type Language string

// Name is the language's name in English, for a prompt.
func (l Language) Name() string { return display.English.Tags().Name(language.Make(string(l))) }

// Interface is the language of palabre's own text: "fr" for French, otherwise "en".
func (l Language) Interface() string {
	if base, _, _ := strings.Cut(string(l), "-"); base == "fr" {
		return "fr"
	}
	return "en"
}

const languageFix = "use a tag such as en, fr, de or pt-BR"

// ParseLanguage takes a tag or an English name, in any case.
func ParseLanguage(value string) (Language, error) {
	value = strings.TrimSpace(value)
	if tag, err := language.Parse(value); err == nil {
		if base, sure := tag.Base(); sure == language.Exact && display.English.Languages().Name(base) != "" {
			return Language(tag.String()), nil
		}
	}
	for _, base := range display.Supported.BaseLanguages() {
		if value != "" && strings.EqualFold(value, display.English.Languages().Name(base)) {
			return Language(base.String()), nil
		}
	}
	return "", fmt.Errorf("unknown language %q; %s", value, languageFix)
}

// ResolveLanguage takes the first of the flag, PALABRE_LANGUAGE, the config, the locale and English.
// c may be nil.
func ResolveLanguage(flag string, c *Config) (Language, error) {
	var origin, value string
	switch env := os.Getenv("PALABRE_LANGUAGE"); {
	case flag != "":
		origin, value = "--language", flag
	case strings.TrimSpace(env) != "":
		origin, value = "PALABRE_LANGUAGE", env
	case c != nil && strings.TrimSpace(c.Language) != "":
		origin, value = c.Where("language"), c.Language
	default:
		return localeLanguage(), nil
	}
	lang, err := ParseLanguage(value)
	if err != nil {
		return "", fmt.Errorf("%s: %w", origin, err)
	}
	return lang, nil
}

// localeLanguage reads a POSIX locale such as fr_CA.UTF-8, and drops its region.
func localeLanguage() Language {
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	if end := strings.IndexAny(locale, "_-.@"); end >= 0 {
		locale = locale[:end]
	}
	lang, _ := ParseLanguage(locale)
	return cmp.Or(lang, "en")
}
