//go:build e2e

package modelserver

import (
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// A Failure is an error response, given in each vendor's shape.
type Failure string

// The failures that a script can give.
const (
	// UsageLimit is an exhausted plan, which resets in ResetSeconds.
	UsageLimit Failure = "usage limit"
	// RateLimit is a 429 that says nothing more, which the CLIs retry for minutes.
	RateLimit    Failure = "rate limit"
	BadKey       Failure = "bad key"
	UnknownModel Failure = "unknown model"
	BadSchema    Failure = "bad schema"
	ServerError  Failure = "server error"
)

// ResetSeconds is how long a UsageLimit lasts.
const ResetSeconds = 3 * 3600

var failures = map[Failure]struct {
	status                             int
	anthropic, openAI, google, message string
}{
	UsageLimit:   {429, "rate_limit_error", "usage_limit_reached", "RESOURCE_EXHAUSTED", "Scripted: the usage limit is reached"},
	RateLimit:    {429, "rate_limit_error", "rate_limit_exceeded", "RESOURCE_EXHAUSTED", "Scripted: rate limit, slow down"},
	BadKey:       {401, "authentication_error", "invalid_api_key", "UNAUTHENTICATED", "Scripted: incorrect API key"},
	UnknownModel: {404, "not_found_error", "model_not_found", "NOT_FOUND", "Scripted: that model does not exist"},
	BadSchema:    {400, "invalid_request_error", "invalid_json_schema", "INVALID_ARGUMENT", "Scripted: invalid schema for the response"},
	ServerError:  {500, "api_error", "server_error", "INTERNAL", "Scripted: the server broke"},
}

func (f Failure) write(w http.ResponseWriter, r Request) {
	known, reset := failures[f], time.Now().Unix()+ResetSeconds
	cause := object{"message": known.message}
	switch r.Protocol {
	case Claude:
		cause["type"] = known.anthropic
	case Gemini:
		cause["code"], cause["status"] = known.status, known.google
	default:
		cause["type"], cause["code"] = known.openAI, known.openAI
	}
	if f == UsageLimit {
		// Each client reads its own vendor's signs and ignores the others.
		cause["resets_at"], cause["plan_type"] = reset, "plus"
		cause["details"] = []object{{
			"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": []object{{"quotaId": "RequestsPerDay"}},
		}}
		w.Header().Set("Retry-After", strconv.Itoa(ResetSeconds))
		w.Header().Set("Anthropic-Ratelimit-Unified-Status", "rejected")
		w.Header().Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
		w.Header().Set("Anthropic-Ratelimit-Unified-Reset", strconv.FormatInt(reset, 10))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(known.status)
	fmt.Fprint(w, encode(object{"type": "error", "error": cause}))
}
