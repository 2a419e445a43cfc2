package drivers

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprun/mcprun/internal/testkit"
)

// waysToHang are the operations that never end by themselves.
func (g *guest) waysToHang() []string {
	if g.abi.Traits().Remote {
		return []string{"sleep"}
	}
	return []string{"sleep", "spin"}
}

// answersAgain waits until a call succeeds, which a short limit on a busy machine can delay.
func (g *guest) answersAgain() {
	testkit.Eventually(g.t, "the plugin answers again", func() bool { return !g.Call("fileops_read", script("", "environ")).IsError })
}

func TestACallEndsAtItsTimeLimit(t *testing.T) {
	forEveryDriver(t, func(t *testing.T, g *guest) {
		g.start()
		g.home.MustRun("limit", "fileops", "--timeout", "3s")
		g.Session = g.home.Connect(testkit.ClientOptions{})
		for _, way := range g.waysToHang() {
			g.answersAgain()
			g.MustFail("fileops_read", script("", way), "time limit of 3s", "--timeout 6s")
		}
		g.answersAgain()
	})
}

func TestACallEndsAtItsMemoryLimit(t *testing.T) {
	forEveryLocalDriver(t, func(t *testing.T, g *guest) {
		g.start()
		g.home.MustRun("limit", "fileops", "--memory", "64MiB")
		g.Session = g.home.Connect(testkit.ClientOptions{})
		g.MustFail("fileops_read", script("", "hoard"), "memory limit of 64MiB", "--memory 128MiB")
		g.MustCall("fileops_read", script("", "environ"))
	})
}

func TestACancelledCallStopsWhereItIs(t *testing.T) {
	forEveryLocalDriver(t, func(t *testing.T, g *guest) {
		g.start("--write", g.home.Work)
		for _, way := range g.waysToHang() {
			before, after := filepath.Join(g.home.Work, way+"-before"), filepath.Join(g.home.Work, way+"-after")
			g.cancelWhen(script("", "mkdir "+way+"-before", way, "mkdir "+way+"-after"), func() bool { return exists(before) })
			if exists(after) {
				t.Errorf("%s went on after it was cancelled", way)
			}
		}
	})
}

func TestACancelledCallFreesItsTurn(t *testing.T) {
	forEveryDriver(t, func(t *testing.T, g *guest) {
		g.start()
		g.home.MustRun("limit", "fileops", "--timeout", "1h")
		g.Session = g.home.Connect(testkit.ClientOptions{})
		g.answersAgain()
		polls := 0
		g.cancelWhen(script("", "sleep"), func() bool { polls++; return polls > 25 })
		testkit.Eventually(t, "the log has the call as cancelled", func() bool {
			return strings.Contains(g.home.MustRun("log", "--json").Stdout, `"outcome":"cancelled"`)
		})
	})
}

// cancelWhen cancels a call once begun reports true, and makes another, which
// would wait behind the first if that still ran.
func (g *guest) cancelWhen(arguments map[string]any, begun func() bool) {
	ctx, cancel := context.WithCancel(g.t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := g.CallTool(ctx, &mcp.CallToolParams{Name: "fileops_write", Arguments: arguments})
		ended <- err
	}()
	testkit.Eventually(g.t, "the call has begun", begun)
	cancel()
	if err := <-ended; err == nil {
		g.t.Error("the call ended by itself")
	}
	g.MustCall("fileops_read", script("", "environ"))
}
