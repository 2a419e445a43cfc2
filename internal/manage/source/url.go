package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/mcprun/mcprun/internal/driver/component"
	"github.com/mcprun/mcprun/internal/state/pack"
)

const (
	// stallTimeout ends a transfer in which nothing moves. A slow one may take as
	// long as it needs.
	stallTimeout = 30 * time.Second
	// maxRedirects is net/http's own limit.
	maxRedirects = 10
)

func init() {
	Register(fileKind("https://", fetchURL))
	Register(fileKind("http://", fetchURL))
}

func fetchURL(ctx context.Context, in *Env, r *Request) (*Fetched, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.Source, nil)
	if err != nil {
		return nil, fmt.Errorf("the source is not a valid URL: %w", withoutURL(err))
	}
	data, err := in.download(req)
	if err != nil {
		return nil, fmt.Errorf("cannot download %s: %w", req.URL.Redacted(), withoutURL(err))
	}
	if sum := pack.Sum(data); r.fileSHA256 != "" && !strings.EqualFold(sum, r.fileSHA256) {
		return nil, fmt.Errorf("%s is refused: its SHA-256 is %s, and its entry says %.64s", req.URL.Redacted(), sum, r.fileSHA256)
	}
	f, name := new(Fetched), path.Base(req.URL.Host+req.URL.Path)
	if component.Is(data) {
		return f, in.adoptComponent(ctx, r, f, data, name, nil)
	}
	f.Package, err = decode(data, name, r)
	return f, err
}

func (in *Env) download(req *http.Request) ([]byte, error) {
	resp, err := in.send(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return in.receive(resp.Body, resp.ContentLength)
}

// send may reach this machine only if req names it.
func (in *Env) send(req *http.Request) (*http.Response, error) {
	return in.client(isLoopback(req.URL.Hostname())).Do(req)
}

// receive reads a download of the given size, or -1, with a progress bar.
func (in *Env) receive(body io.Reader, size int64) ([]byte, error) {
	body, done := in.UI.Transfer("Downloading", size, body)
	defer done()
	data, err := pack.ReadAll(body, "the download", size, pack.MaxSize)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the download was cut off after %d bytes: try again", len(data))
	}
	return data, err
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

// client returns the client for one source. Plain HTTP is only for a source on
// loopback, and then only to loopback, wherever redirects lead.
func (in *Env) client(loopback bool) *http.Client {
	return &http.Client{
		Transport: &guardedTransport{next: in.Transport, loopback: loopback, stall: stallTimeout},
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			req.Header.Del("Referer") // a signed address is a credential
			if len(via) >= maxRedirects {
				return fmt.Errorf("it redirects more than %d times", maxRedirects)
			}
			return nil
		},
	}
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.Unmap().IsLoopback() || strings.EqualFold(host, "localhost")
}

// A guardedTransport refuses plain HTTP, and gives up on a stalled transfer.
type guardedTransport struct {
	next     http.RoundTripper
	loopback bool
	stall    time.Duration
}

func (t *guardedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" && (!t.loopback || !isLoopback(req.URL.Hostname())) {
		return nil, fmt.Errorf("%s would be reached over plain HTTP, which is allowed only on loopback: use https://", req.URL.Host)
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(t.stall, func() { cancel(fmt.Errorf("%s sent nothing for %s", req.URL.Host, t.stall)) })
	moved := func() { timer.Reset(t.stall) }
	finished := func() {
		timer.Stop()
		cancel(nil)
	}
	req = req.WithContext(ctx)
	if req.Body != nil && req.Body != http.NoBody {
		req.Body = &watchedBody{req.Body, moved, func() {}}
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		finished()
		return nil, err
	}
	resp.Body = &watchedBody{resp.Body, moved, finished}
	return resp, nil
}

type watchedBody struct {
	io.ReadCloser
	moved, closed func()
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.moved()
	return b.ReadCloser.Read(p)
}

func (b *watchedBody) Close() error {
	defer b.closed()
	return b.ReadCloser.Close()
}
