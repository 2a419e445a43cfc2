package main

import (
	"cmp"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
)

// A standIn plays every service that a server calls.
type standIn struct {
	answers []answer
	verbose bool
}

func (s standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a part of it fits no answer
	scheme := "https"
	if r.TLS == nil {
		scheme = "http"
	}
	var whole strings.Builder
	whole.WriteString(r.Method + " " + scheme + "://" + r.Host + r.URL.RequestURI() + "\n")
	_ = r.Header.Write(&whole)
	whole.Write(body)
	request := whole.String()
	if s.verbose {
		log.Printf("the stand-in got: %.2000s", request)
	}
	for _, a := range s.answers {
		if !strings.HasPrefix(request, a.Request) || slices.ContainsFunc(a.Has, func(text string) bool { return !strings.Contains(request, text) }) {
			continue
		}
		var rpc struct{ ID json.RawMessage }
		_ = json.Unmarshal(body, &rpc) // most requests have no id
		for name, value := range a.Headers {
			w.Header().Set(name, value)
		}
		w.Header().Set("Content-Type", cmp.Or(a.Type, "application/json"))
		w.WriteHeader(cmp.Or(a.Status, http.StatusOK))
		_, _ = io.WriteString(w, strings.ReplaceAll(a.Body, "$ID", string(rpc.ID)))
		return
	}
	http.Error(w, `{"message": "the stand-in has no answer for this request"}`, http.StatusNotFound)
}
