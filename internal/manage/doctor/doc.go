// Package doctor finds what stops a plugin or a host from working, and says how
// to fix it. It changes nothing but the compilation cache.
//
// It may import hosts, oauth, project, store and what they import, and not the server,
// which uses it for mcprun_status.
package doctor
