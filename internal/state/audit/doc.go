// Package audit keeps the log of calls and changes: one chain of JSON lines for a
// home, in numbered files. Files go by age, never to make room within a day, and a
// Budget keeps one plugin's entries small. It imports only internal/base.
package audit
