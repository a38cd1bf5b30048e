package eval

import (
	"palabre/engine/internal/diff"
	"palabre/engine/internal/jsonval"
)

// parseDiff returns {files, error}. A diff that cannot be read is an error in the value, so that a mode can route on it.
func (env *Env) parseDiff(source any) (any, error) {
	text, isText := source.(string)
	if !isText {
		return nil, needs("parseDiff", "text", source)
	}
	if parsed, known := env.cache.diffs[text]; known {
		return parsed, nil
	}
	files, err := diff.Parse(text)
	parsed := map[string]any{"files": fileValues(files), "error": ""}
	if err != nil {
		parsed["error"] = err.Error()
	}
	env.cache.diffBytes += len(text)
	if env.cache.diffs == nil || env.cache.diffBytes > jsonval.MaxTextBytes {
		env.cache.diffs, env.cache.diffBytes = map[string]any{}, len(text)
	}
	env.cache.diffs[text] = parsed
	return parsed, nil
}

func fileValues(files []diff.File) []any {
	values := make([]any, len(files))
	for i, f := range files {
		hunks, size := make([]any, len(f.Hunks)), 0
		for j, h := range f.Hunks {
			hunks[j] = map[string]any{"path": f.Path, "heading": f.Heading, "start": h.Start, "end": h.End, "size": h.Size, "text": h.Text}
			size += h.Size
		}
		values[i] = map[string]any{
			"path": f.Path, "oldPath": f.OldPath, "status": f.Status, "kind": string(f.Kind), "heading": f.Heading,
			"size": size, "garbled": f.Garbled, "masked": f.Masked, "miscounted": f.Miscounted, "hunks": hunks,
		}
	}
	return values
}
