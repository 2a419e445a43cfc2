package quickjs

import (
	"errors"

	"github.com/mcprun/mcprun/internal/driver/quickjs/cryptography"
)

// compute runs a cryptographic operation. Those that use randomness come under
// a name of their own, which keeps their results out of an image.
func (s *script) compute(op jsOperation, data []byte) (any, error) {
	result, err := cryptography.Run(s.Ctx, op.Params, data, op.Name == "cryptoRandom")
	if failure, ok := errors.AsType[*cryptography.Error](err); ok {
		return nil, &jsError{failure.Code, failure.Message}
	} else if err != nil {
		panic(err) // the call has ended, and so must the guest
	}
	if bytes, ok := result.([]byte); ok {
		return bytes, nil
	}
	return asText(result), nil
}
