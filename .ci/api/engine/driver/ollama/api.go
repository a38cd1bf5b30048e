package ollama

import (
	"context"

	"palabre/engine/driver"
)

func Address(raw string) (string, error) { panic(0) }

const DefaultAddress = "http://localhost:11434"

func Models(ctx context.Context, baseURL string) ([]string, error) { panic(0) }
func New(cfg driver.Config) (driver.Driver, error)                 { panic(0) }
