package call

import "encoding/json"

// CheckValue reports how a JSON value breaks a tool's schema, as a served call would.
func CheckValue(rawSchema, value json.RawMessage) error {
	var decoded any
	if err := json.Unmarshal(value, &decoded); err != nil {
		return err
	}
	return compileSchema(rawSchema).check(decoded)
}
