package builtin

import (
	"encoding/json"
	"net/http"
	"sync/atomic"

	"palabre/engine/driver"
	"palabre/engine/driver/drivertest"
	"palabre/engine/driver/internal/call"
)

// servers stand in for the agents that are servers.
var servers = map[string]func(drivertest.Script) http.Handler{
	"ollama": func(s drivertest.Script) http.Handler {
		mux := http.NewServeMux()
		mux.HandleFunc("/api/tags", func(w http.ResponseWriter, _ *http.Request) {
			emit(w, `{"models":[{"name":"own-model:latest"},{"name":"other-model:latest"}]}`)
		})
		mux.HandleFunc("/api/ps", func(w http.ResponseWriter, _ *http.Request) { emit(w, `{"models":[]}`) })
		mux.Handle("POST /api/chat", chat(s, `{"message":{"content":%s},"done":false}`, `{"done":true,"done_reason":"`+reason(s, "stop", "length", "content_filter")+`"}`))
		return mux
	},
	"openai": func(s drivertest.Script) http.Handler {
		mux := http.NewServeMux()
		end := `data: {"choices":[{"delta":{},"finish_reason":"` + reason(s, "stop", "length", "content_filter") + `"}]}` + "\n\ndata: [DONE]\n"
		mux.Handle("POST /chat/completions", chat(s, `data: {"choices":[{"delta":{"content":%s}}]}`+"\n", end))
		return mux
	},
}

// chat streams each piece in a line of the given format. A crash is a stream that lacks its end.
func chat(s drivertest.Script, format, end string) http.HandlerFunc {
	var asked atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 && s.Busy {
			w.Header().Set("Retry-After", "0.01")
			http.Error(w, `{"error":"slow down"}`, http.StatusTooManyRequests)
			return
		}
		var request struct {
			Model    string
			Messages []call.Message
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if s.Fail != "" && s.Fail != driver.KindUnknown {
			if asked.Load() > 1 {
				http.Error(w, "it was sent again", http.StatusInternalServerError)
			}
			http.Error(w, complaints[s.Fail], statuses[s.Fail])
			return
		}
		s.Play(request.Model, request.Messages[1].Content, func(piece string) {
			emit(w, format, piece)
			_ = http.NewResponseController(w).Flush()
		})
		if s.Fail == "" {
			emit(w, end)
			_ = http.NewResponseController(w).Flush()
			s.Linger()
		}
	}
}
