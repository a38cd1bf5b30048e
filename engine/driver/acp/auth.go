package acp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"palabre/engine/internal/fault"
)

// authRequired is the code of the error with which an agent asks for `authenticate`.
const authRequired = -32000

// An authMethod is a way of signing in that an agent offers.
type authMethod struct{ ID, Type string }

// chooseMethod returns the config's method, or else the only one that needs no terminal.
// It never guesses among several: signing in can replace the login that an agent has stored.
func chooseMethod(configured string, offered []authMethod) string {
	usable := slices.DeleteFunc(slices.Clone(offered), func(m authMethod) bool { return m.Type == "terminal" })
	if configured == "" && len(usable) == 1 {
		return usable[0].ID
	}
	return configured
}

// withSignIn makes a request. If the agent wants a login first, it asks for that and makes the request again.
func (s *session) withSignIn(ctx context.Context, offered []authMethod, request func() error) error {
	err := request()
	failed, method := s.failed.Load(), chooseMethod(s.call.Config.AuthMethod, offered)
	if err == nil || failed == nil || failed.Code != authRequired || method == "" || s.worked.Load() {
		return err
	}
	if err := s.connection.SendRequestNoResult(ctx, sdk.AgentMethodAuthenticate, sdk.AuthenticateRequest{MethodId: sdk.AuthMethodId(method)}); err != nil {
		s.failed.Store(&sdk.RequestError{Code: authRequired, Message: cmp.Or(s.failed.Load(), failed).Message})
		return err
	}
	return request()
}

func (s *session) signInHint(end turnResult) string {
	hint := s.call.SignInByItself()
	if len(end.authMethods) < 2 {
		return hint
	}
	var ids []string
	for _, method := range end.authMethods {
		ids = append(ids, method.ID)
	}
	return hint + ", or set the agent's authMethod to one of " + fault.Quote(strings.Join(ids, ", "))
}
