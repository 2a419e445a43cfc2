package dialect

import (
	"encoding/json"
)

// Notice is the member in which mcprun says that structured content is not the
// whole result. Some hosts show the model nothing but structured content.
const Notice = "mcprun_notice"

// demands are the keywords by which an object's schema can refuse some of its
// members, or a notice alone, although each member fits.
var demands = []string{
	"required", "$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "const", "enum",
	"minProperties", "maxProperties", "propertyNames", "dependentRequired", "dependentSchemas", "dependencies",
}

// AllowNotice returns an output schema that also admits a Notice, beside any
// members that fit. Clients refuse a result that breaks the listed schema, so
// without this no result could be cut, or be given as it is.
func AllowNotice(schema json.RawMessage) json.RawMessage {
	value, _, err := parse(schema)
	root, _ := value.(*object)
	if err != nil || root.get("type") != "object" {
		return schema
	}
	whole := newObject()
	for _, keyword := range demands {
		if root.has(keyword) {
			whole.set(keyword, root.get(keyword))
		}
	}
	if root.remove(demands...); len(whole.keys) > 0 {
		root.set("anyOf", []any{whole, newObject("required", []any{Notice})})
	}
	if root.remove("unevaluatedProperties"); member[*object](root, "properties") == nil {
		root.set("properties", newObject())
	}
	member[*object](root, "properties").set(Notice, newObject("type", "string", "description", "Only if this is not the whole result."))
	return encode(root)
}
