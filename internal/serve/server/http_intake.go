package server

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/mcprun/mcprun/internal/serve/intake"
)

// uploadTime frees the turn of a client that stops halfway through a large request.
const uploadTime = time.Minute

// admitting holds HTTP requests to the limits that stdio has. As there, one
// large message at a time is read and waits for room.
func admitting(next func(http.ResponseWriter, *http.Request, []byte)) http.HandlerFunc {
	quota := intake.NewQuota()
	var turn sync.Mutex
	admit := func(w http.ResponseWriter, r *http.Request) (body []byte, leave func()) {
		survey := new(intake.Survey)
		var kept bytes.Buffer
		in := io.TeeReader(r.Body, survey)
		// A body that breaks off is refused as JSON that does.
		if _, err := io.CopyN(&kept, in, intake.Small); err == nil {
			turn.Lock()
			defer turn.Unlock()
			control := http.NewResponseController(w)
			_ = control.SetReadDeadline(time.Now().Add(uploadTime))
			kept.Grow(int(min(max(r.ContentLength, 0), intake.MaxSize)))
			_, _ = io.CopyN(&kept, in, intake.MaxSize-intake.Small)
			_, _ = io.Copy(io.Discard, in) // The id may come last.
			_ = control.SetReadDeadline(time.Time{})
		}
		survey.End()
		refusal := survey.Check(kept.Bytes())
		if refusal == nil {
			if leave, refusal = quota.Enter(r.Context(), survey); refusal == nil {
				return kept.Bytes(), leave
			}
		}
		// Clients take any other status for a broken connection, not for the call's answer.
		w.Header().Set("Content-Type", "application/json")
		if survey.Calls == nil && survey.Size > intake.MaxSize {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		} else if survey.Calls == nil {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = w.Write(survey.Reply(refusal))
		return nil, nil
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			next(w, r, nil)
		} else if body, leave := admit(w, r); leave != nil {
			defer leave()
			r.Body = io.NopCloser(bytes.NewReader(body))
			next(w, r, body)
		}
	}
}
