package ollama

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// DefaultAddress is where Ollama listens unless it is told otherwise.
const DefaultAddress = "http://localhost:11434"

// Address turns an address as people write it in OLLAMA_HOST into a base URL. A blank one is the default.
func Address(raw string) (string, error) {
	// Quotes stay in the value when it is set on Windows or in a container's file. Ollama drops them too.
	raw = strings.TrimSpace(strings.Trim(strings.TrimSpace(raw), `"'`))
	if raw == "" {
		return DefaultAddress, nil
	}
	const example = "write it like " + DefaultAddress
	// These are not quoted back, since they may hold a secret.
	if strings.ContainsAny(raw, "@?#") {
		return "", fmt.Errorf("an Ollama address cannot have credentials, a query or a fragment; %s", example)
	}
	full, defaultPort := raw, ""
	if !strings.Contains(raw, "://") {
		full, defaultPort = "http://"+raw, "11434"
	}
	u, err := url.Parse(full)
	if err != nil || u.Host == "" || !validPort(u.Port()) {
		return "", fmt.Errorf("%q is not an Ollama address; %s", raw, example)
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("the Ollama address %q must use http or https; %s", raw, example)
	}
	host := strings.ToLower(u.Hostname())
	// A server listens on these; a client cannot dial them everywhere.
	switch host {
	case "", "0.0.0.0":
		host = "127.0.0.1"
	case "::":
		host = "::1"
	}
	host = strings.TrimSuffix(net.JoinHostPort(host, cmp.Or(u.Port(), defaultPort)), ":")
	return u.Scheme + "://" + host + strings.TrimRight(u.EscapedPath(), "/"), nil
}

func validPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil
}
