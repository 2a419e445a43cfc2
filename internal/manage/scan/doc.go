// Package scan looks at what a plugin will put before the model and the user.
//
// It refuses characters that hide text, and warns of wording that is typical of
// a poisoned description. The warnings are a heuristic: they know some English
// phrasings, and a determined author can avoid them.
//
// It may import manifest alone.
package scan
