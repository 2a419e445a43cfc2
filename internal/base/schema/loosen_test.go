package schema

import "testing"

func TestWhatCannotBeCheckedRefusesNothing(t *testing.T) {
	const lookahead = `{"pattern":"^(?=tmp)"}`
	for _, text := range []string{
		`{"maxLength":5,"not":` + lookahead + `}`,
		`{"maxLength":5,"not":{"allOf":[{"$ref":"#/$defs/a"}]},"$defs":{"a":` + lookahead + `}}`,
		`{"maxLength":5,"not":{"$ref":"https://example.com/schema"}}`,
		`{"maxLength":5,"if":` + lookahead + `,"then":{"minLength":9}}`,
		`{"oneOf":[{"maxLength":5,"allOf":[` + lookahead + `]},{"maxLength":5}]}`,
		`{"not":{"minLength":6}}`,
	} {
		s := Compile([]byte(text))
		if short, long := s.Check(t.Context(), "hello"), s.Check(t.Context(), "too long"); short != nil || long == nil {
			t.Errorf("%s: got %v and %v", text, short, long)
		}
	}
}
