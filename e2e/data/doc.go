// Package data tests the bundled data plugin, with sqlite3 as its oracle and as the writer of its databases.
package data
