package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcprun/mcprun/internal/driver"
)

// maxErrorBody is more than any explanation of a status needs.
const maxErrorBody = 64 << 10

// refusal reads a response that is not a success. A JSON-RPC error in it is
// the SDK's to handle, unless the status says that the session is gone.
func (w *wire) refusal(req *http.Request, resp *http.Response) (*http.Response, error) {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status is the news
	resp.Body.Close()
	refused := &statusError{status: resp.StatusCode, wait: retryAfter(resp.Header)}
	var answer struct{ Error *jsonrpc.Error }
	if json.Unmarshal(body, &answer) != nil || answer.Error == nil {
		if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
			refused.said = text
		}
		return nil, refused
	}
	status := resp.StatusCode
	if w.legacy || req.Header.Get("Mcp-Session-Id") != "" || status != http.StatusBadRequest && status != http.StatusNotFound {
		refused.said = answer.Error.Message
		return nil, refused
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// A statusError is an HTTP status in place of an MCP answer.
type statusError struct {
	status int
	said   string
	wait   time.Duration
}

func (e *statusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.status, http.StatusText(e.status)))
	if e.wait > 0 {
		text += fmt.Sprintf(" and asks to wait %.0f seconds before trying again", max(e.wait.Seconds(), 1))
	}
	if e.said == "" || strings.EqualFold(e.said, http.StatusText(e.status)) {
		return text
	}
	return fmt.Sprintf("%s: %.*q", text, driver.MaxQuoted, e.said)
}

func statusOf(err error) int {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.status
	}
	return 0
}

// asksToWait reports whether a server said that trying again at once is no use.
func asksToWait(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && (e.status == http.StatusTooManyRequests || e.wait > 0)
}

// retryAfter reads that header, which holds seconds or a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 32); err == nil && seconds > 0 && seconds < 1e9 {
		return time.Duration(seconds * float64(time.Second))
	} else if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
