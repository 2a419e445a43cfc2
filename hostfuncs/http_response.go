package hostfuncs

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// MaxResponse bounds one response's body, after decompression. It equals what
// a guest may return, so that whatever it fetches it can pass on.
const MaxResponse = 64 << 20

func errTooLarge() error {
	return fmt.Errorf("the response is over the limit of %d MiB", MaxResponse>>20)
}

// screenResponse makes a response fit for a guest: expanded, bounded, and with
// every secret blanked. The body still streams.
func screenResponse(resp *http.Response, method string, secrets *blanker) (*http.Response, error) {
	out := &http.Response{
		Status: secrets.blank(resp.Status), StatusCode: resp.StatusCode,
		Proto: resp.Proto, ProtoMajor: resp.ProtoMajor, ProtoMinor: resp.ProtoMinor,
		Header: make(http.Header, len(resp.Header)), ContentLength: resp.ContentLength, Body: resp.Body,
	}
	for name, values := range resp.Header {
		if secrets.holds(name) {
			continue
		}
		for _, value := range values {
			out.Header.Add(name, secrets.blank(value))
		}
	}
	if method == http.MethodHead || resp.Body == nil || resp.Body == http.NoBody {
		out.Body = http.NoBody
		return out, closeResponse(resp, nil)
	}
	if resp.ContentLength > MaxResponse {
		return nil, closeResponse(resp, errTooLarge())
	}
	body, err := expand(resp)
	if err != nil {
		return nil, closeResponse(resp, err)
	}
	if body != resp.Body || secrets != nil {
		out.ContentLength = -1
		out.Header.Del("Content-Length")
		out.Header.Del("Content-Encoding")
	}
	out.Body = &responseBody{secrets.reader(&boundedReader{body, MaxResponse}), resp.Body, secrets}
	return out, nil
}

func closeResponse(resp *http.Response, err error) error {
	if resp.Body != nil {
		resp.Body.Close()
	}
	return err
}

// expand undoes an encoding that the transport did not ask for, and so left.
func expand(resp *http.Response) (body io.Reader, err error) {
	if resp.ContentLength == 0 || resp.StatusCode == http.StatusNoContent || resp.StatusCode == http.StatusNotModified {
		return resp.Body, nil
	}
	switch encoding := strings.ToLower(strings.Join(resp.Header.Values("Content-Encoding"), ",")); encoding {
	case "", "identity", "none", "utf-8": // the last two are common mistakes
		return resp.Body, nil
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(resp.Body)
	case "deflate":
		body, err = zlib.NewReader(resp.Body)
	default:
		return nil, fmt.Errorf("the server used the encoding %.40q, which was not asked for", encoding)
	}
	if err != nil {
		return nil, fmt.Errorf("the response does not decompress: %w", err)
	}
	return body, nil
}

// A boundedReader fails past its limit, where io.LimitReader would pass off
// part of a body as the whole.
type boundedReader struct {
	source io.Reader
	left   int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.left < 0 {
		return 0, errTooLarge()
	}
	n, err := r.source.Read(p[:min(len(p), r.left+1)])
	if r.left -= n; r.left < 0 {
		return 0, errTooLarge()
	}
	return n, err
}

type responseBody struct {
	source io.Reader
	io.Closer
	secrets *blanker
}

func (b *responseBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the response broke off before its end: %w", err)
	}
	return n, b.secrets.blankError(err)
}
