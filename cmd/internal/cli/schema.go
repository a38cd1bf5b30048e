package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"palabre/engine/text"
	"palabre/schemas"
)

type schemaCmd struct {
	Name string `arg:"" optional:"" help:"The schema to print, such as mode, preset, test, config or event."`
}

type schemaCatalog struct {
	V       int           `json:"v"`
	Schemas []schemaEntry `json:"schemas"`
}

func (schemaCatalog) SchemaName() string { return "schemas" }

type schemaEntry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

func (c schemaCmd) Run(a *app) error {
	if c.Name == "" {
		return listSchemas(a)
	}
	name := strings.TrimSuffix(strings.TrimSuffix(c.Name, ".json"), ".schema")
	data, ok := schemas.Source(name)
	if !ok {
		return fmt.Errorf("there is no schema %q; %s", name, text.Hint(name, schemas.Names()))
	}
	_, err := a.Out.Write(data)
	return err
}

func listSchemas(a *app) error {
	doc, rows := schemaCatalog{V: 1}, [][]string{{"SCHEMA", "DESCRIBES"}}
	for _, name := range schemas.Names() {
		entry := schemaEntry{Name: name}
		data, _ := schemas.Source(name)
		if err := json.Unmarshal(data, &entry); err != nil {
			return err
		}
		firstSentence, _, _ := strings.Cut(entry.Description, ". ")
		doc.Schemas = append(doc.Schemas, entry)
		rows = append(rows, []string{name, strings.TrimSuffix(firstSentence, ".")})
	}
	if a.JSON {
		return a.PrintJSON(doc)
	}
	return a.PrintColumns(rows)
}
