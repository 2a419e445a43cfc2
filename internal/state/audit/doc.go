// Package audit keeps the log of calls: one sequence of JSON lines for a home,
// in numbered files. Files go by age, never to make room within a day, and a
// Budget keeps one plugin's entries small. It imports nothing of mcprun.
package audit
