package scan

import (
	"encoding/json"
	"html"
	"strings"

	"github.com/mcprun/mcprun/manifest"
)

// page scans an app's sentences, in its markup and its scripts alike, since a
// page can pass text to the model. Bundled libraries hold invisible characters
// for good reasons, so here they are a warning.
func (s *scanner) page(p manifest.Page) {
	where := entry("page", p.URI)
	s.forUser(where, p.URI, p.MIMEType)
	s.meta(where, p.Meta)
	for piece := range strings.FieldsFuncSeq(html.UnescapeString(p.Text), func(r rune) bool { return strings.ContainsRune("\"`<>{};=", r) }) {
		if strings.Count(piece, " ") < 2 && !strings.ContainsFunc(piece, func(r rune) bool { return r >= tagBase && r <= cancelTag }) {
			continue
		}
		if hidden := Hidden(piece); hidden != "" {
			s.add(Finding{Rule: RuleHidden, Where: where, Message: "hides text: it has " + hidden, Fix: "Remove the character."})
		}
		s.wording(where, piece)
	}
}

func (s *scanner) meta(where string, meta map[string]any) {
	if len(meta) > 0 {
		data, _ := json.Marshal(meta) // it was decoded from JSON
		walk(data, func(text string) { s.forModel("the _meta of "+where, text) })
	}
}
