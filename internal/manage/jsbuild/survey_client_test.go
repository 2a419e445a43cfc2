package jsbuild

import (
	"strings"
	"testing"
)

func TestAnSDKInsideAServerAsksForNothing(t *testing.T) {
	const sdk = `class S { async createMessage(p) { return this.request({method: "sampling/createMessage", params: p}) } };`
	for code, want := range map[string]string{
		sdk:                              "",
		sdk + `server.createMessage({})`: "sampling",
		sdk + `send({method: "sampling/createMessage", params: {messages}})`: "sampling",
		`send("sampling/createMessage", p); server.elicitInput(form)`:        "elicitation sampling",
	} {
		if got := strings.Join(clientUses([]byte(code)), " "); got != want {
			t.Errorf("%s: %q, want %q", code, got, want)
		}
	}
}
