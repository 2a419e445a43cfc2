package manifest

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// checkHeaders checks a remote plugin's plain headers.
func (m *Manifest) checkHeaders() *fault {
	if len(m.Headers) > 0 && !m.ABI.Traits().Remote {
		return faultAt(errors.New(`headers is for abi "remote" alone`), "headers")
	}
	for _, name := range sortedKeys(m.Headers) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(m.Headers[name]) {
			return faultAt(fmt.Errorf("the header %.40q must be one line, with a name and a value", name), "headers", name)
		}
		if strings.EqualFold(name, "Host") {
			return faultAt(errors.New("the Host header comes from url, and cannot be set"), "headers", name)
		}
	}
	return nil
}
