package runner

import (
	"strings"
	"testing"
	"time"
)

func TestTimeZone(t *testing.T) {
	for want, zone := range map[string]*time.Location{
		"Europe/Paris": time.FixedZone("Europe/Paris", 3600),
		"Asia/Tokyo":   time.FixedZone("/usr/share/zoneinfo/Asia/Tokyo", 0),
		"-03:00":       time.FixedZone("", -3*3600),
	} {
		if got := timeZone(time.Now().In(zone)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestClientIdentity(t *testing.T) {
	t.Setenv("PALABRE_CLIENT_VERSION", strings.Repeat("é", 200))
	for given, want := range map[string]client{" \t": {Name: "direct-cli"}, " my\n \x1b[31meditor ": {"my editor", strings.Repeat("é", 128)}} {
		t.Setenv("PALABRE_CLIENT", given)
		if got := currentClient(); got != want {
			t.Errorf("%q gives %v", given, got)
		}
	}
}
