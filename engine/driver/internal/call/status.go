package call

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"palabre/engine/driver"
)

// A StatusError is a failed response, or an error in the body of a response whose status was a success.
type StatusError struct {
	Status     int
	Body       []byte
	RetryAfter driver.RetryAfter
}

// Error returns the server's full message. Shorten it with fault.Quote before showing it.
func (e *StatusError) Error() string {
	return cmp.Or(ErrorIn(e.Body), messageIn(e.Body), string(bytes.TrimSpace(e.Body)), http.StatusText(e.Status))
}

// ErrorIn returns the words of the `error` field of a JSON object, or "" when it has none.
func ErrorIn(body []byte) string {
	if list := Decode[[]json.RawMessage](body); len(list) > 0 {
		body = list[0] // Google wraps it in a list
	}
	field := Decode[struct{ Error json.RawMessage }](body).Error
	if len(Decode[map[string]json.RawMessage](field)) > 0 {
		return cmp.Or(messageIn(field), string(field))
	}
	return Decode[string](field)
}

// messageIn reads an object that describes an error.
func messageIn(object []byte) string {
	e := Decode[struct {
		Message, Detail string
		Metadata        struct{ Raw json.RawMessage }
	}](object)
	// A router says that its provider failed, and passes the cause on as it came.
	raw := []byte(cmp.Or(Decode[string](e.Metadata.Raw), string(e.Metadata.Raw)))
	cause := cmp.Or(Decode[struct{ Error struct{ Message string } }](raw).Error.Message, string(raw))
	if cause == "" || cause == "null" {
		return cmp.Or(e.Message, e.Detail)
	}
	return strings.TrimPrefix(e.Message+": "+cause, ": ")
}

// LateError returns the error that a piece of a successful response reports, or nil.
func LateError(data []byte) error {
	if ErrorIn(data) == "" {
		return nil
	}
	code := Decode[struct{ Error struct{ Code json.Number } }](data).Error.Code
	status, err := code.Int64()
	if err != nil || status < 400 || status > 599 {
		status = http.StatusOK
	}
	return &StatusError{Status: int(status), Body: bytes.Clone(data)}
}

// Decode reads JSON leniently. A field of an unexpected type stays empty, so
// that one change in what a program or a server sends does not lose the other fields.
func Decode[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}
