package fault

import "errors"

// ErrScripted marks a failure that a test file scripted for one call. It says nothing about the agent's other calls, which have their own answers.
var ErrScripted = errors.New("scripted")
