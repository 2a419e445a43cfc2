package store

import (
	"errors"
	"net/url"

	"golang.org/x/net/http/httpguts"
)

// OTelConfig names an OpenTelemetry collector. With no Endpoint, nothing is sent.
type OTelConfig struct {
	// Endpoint is the base address of OTLP over HTTP.
	Endpoint string `toml:"endpoint" json:"endpoint"`
	// Headers may hold a token, and so are never shown.
	Headers map[string]string `toml:"headers" json:"-"`
}

// Check returns an error if nothing could be sent so.
func (c OTelConfig) Check() error {
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return errors.New("otel.headers has one that HTTP does not allow")
		}
	}
	if (c.Endpoint != "" || c.Headers != nil) && !isPlainAddress(c.Endpoint) {
		return errors.New(`otel.endpoint takes a plain address, as in "http://localhost:4318"`)
	}
	return nil
}

func isPlainAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "https" || address.Scheme == "http") && address.User == nil && address.RawQuery == ""
}
