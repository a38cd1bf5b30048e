package config

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

func normalizeAddress(address string) (string, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return strings.TrimRight(address, "/"), nil
}

func listModels(ctx context.Context, address string) (names []string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address+"/api/tags", nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, resp.Status)
	}
	var tags struct{ Models []struct{ Name string } }
	err = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&tags)
	for _, model := range tags.Models {
		names = append(names, model.Name)
	}
	slices.Sort(names)
	return names, err
}
