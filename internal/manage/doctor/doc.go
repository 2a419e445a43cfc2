// Package doctor holds the checks that find what stops a plugin or a host from
// working, and say how to fix it. They change nothing but the compilation cache.
package doctor
