package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"palabre/engine/text"
)

const jsonSpace = " \t\n"

// parseObject parses the file into a JSON object with positions. It decodes no setting.
func (f File) parseObject() (*Config, error) {
	c := &Config{File: f}
	var err error
	if c.source, err = text.Decode(f.Data); err != nil {
		return nil, c.problemAt(0, "config-syntax", "this is not JSON: "+err.Error(), "save it as UTF-8 text")
	}
	var raw json.RawMessage
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(c.source), &raw)); ok {
		return nil, c.syntaxProblem(syntax)
	}
	c.root = newNode(raw, len(c.source)-len(strings.TrimLeft(c.source, jsonSpace)))
	if !c.root.isObject() {
		return nil, c.problem(Error, "config-type", nil, "a config must be a JSON object", `write {"agents": {...}}`)
	}
	return c, nil
}

// syntaxProblem explains the mistakes that people make when they write JSON by hand.
func (c *Config) syntaxProblem(err *json.SyntaxError) Problem {
	const rule = "config-syntax"
	switch content := strings.TrimRight(c.source, jsonSpace); {
	case content == "":
		return c.problemAt(0, rule, "the file is empty", "delete it and run `palabre init`")
	case strings.Contains(err.Error(), "unexpected end"):
		return c.problemAt(len(content), rule, "invalid JSON: the file ends too soon", "close each quote, bracket and brace")
	}
	offset := int(err.Offset) - 1
	found, _ := utf8.DecodeRuneInString(c.source[offset:])
	before := strings.TrimRight(c.source[:offset], jsonSpace)
	message, fix := fmt.Sprintf("unexpected %q", found), "check the quotes, commas and brackets here"
	switch {
	case strings.Contains(err.Error(), "escape"):
		message, fix = "a backslash starts an unknown escape", `write each backslash twice, as in C:\\tools`
	case strings.Contains(err.Error(), "in string literal"):
		fix = `close the string, or write \n for a line break and \t for a tab`
	case strings.Contains(err.Error(), "after top-level"):
		message, fix = "there is text after the closing brace", "remove it"
	case found == '`':
		fix = "remove the Markdown fence, above and below the JSON"
	case unicode.IsLetter(found):
		fix = "put text in double quotes; only numbers, true, false and null go without"
	case found == '/' || found == '#':
		message, fix = "comments are not allowed", "remove this one"
	case (found == '}' || found == ']') && strings.HasSuffix(before, ","):
		offset, message, fix = len(before)-1, "a comma follows the last entry", "remove it"
	case strings.ContainsRune("'‘’“”«»", found):
		fix = `use straight double quotes (")`
	case found == '"' && strings.Contains(err.Error(), "after"):
		fix = "a comma or a colon is missing before it"
	}
	return c.problemAt(offset, rule, "invalid JSON: "+message, fix)
}

// decode fills the struct behind target from the object at path, key by key,
// so that one value of the wrong type does not affect the others.
func (c *Config) decode(target any, path ...string) {
	object := c.root.at(path...)
	if !object.missing() && !object.isObject() {
		c.wrongType(path, "an object")
	}
	for field, value := range reflect.ValueOf(target).Elem().Fields() {
		key := jsonKey(field)
		if n := object.at(key); key != "-" && !n.missing() && !decodeValue(n.raw, value) {
			value.SetZero()
			c.wrongValue(append(slices.Clone(path), key), field.Type)
		}
	}
}

// wrongValue points inside an object of strings, since its other values may be secrets.
func (c *Config) wrongValue(path []string, want reflect.Type) {
	n := c.root.at(path...)
	if want.Kind() != reflect.Map || !n.isObject() {
		c.wrongType(path, describe(want))
		return
	}
	for _, m := range n.object {
		if json.Unmarshal(m.raw, new(string)) != nil {
			c.wrongType(append(slices.Clone(path), m.key), describe(want.Elem()))
		}
	}
}

func jsonKey(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}

func decodeValue(raw json.RawMessage, value reflect.Value) bool {
	if !value.CanInt() {
		return json.Unmarshal(raw, value.Addr().Interface()) == nil
	}
	// JSON has one kind of number: 6e4 and 60000.0 are whole.
	var number float64
	if json.Unmarshal(raw, &number) != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		return false
	}
	value.SetInt(int64(number))
	return true
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list of strings"
	case reflect.Map:
		return "an object of strings"
	case reflect.Float64:
		return "a number"
	}
	return "a whole number"
}

func (c *Config) wrongType(path []string, want string) {
	found := strings.Join(strings.Fields(string(c.root.at(path...).raw)), " ")
	c.problems = append(c.problems, c.problem(Error, "config-type", path,
		fmt.Sprintf("%s cannot be %.60s", strings.Join(path, "."), found), "write "+want))
}
