package javascript

import (
	"testing"

	"github.com/mcprun/mcprun/internal/testkit"
)

func TestTheEverythingServerRunsTasksAndSendsTheUserToAnAddress(t *testing.T) {
	t.Parallel()
	h := installReference(t, "everything").home
	var heard testkit.Buffer
	s := h.Connect(testkit.ClientOptions{Handlers: testkit.AnsweringClient(&heard)})
	testkit.Contains(t, s.MustCall("it_simulate-research-query", args{"topic": "tides", "ambiguous": true}), "Research Report: tides")
	testkit.Contains(t, heard.String(), `The plugin \"it\" asks`)

	visit := args{"url": "https://shop.example/pay"}
	testkit.Contains(t, s.MustCall("it_trigger-url-elicitation", visit), "User completed")
	heard.Await(t, "https://shop.example/pay")
	plain := h.Connect(testkit.ClientOptions{})
	plain.MustFail("it_trigger-url-elicitation", visit, "does not support elicitation by url", "https://shop.example/pay")
	visit["errorPath"] = true
	plain.MustFail("it_trigger-url-elicitation", visit, "requires browser-based authorization", "open this address")
}
