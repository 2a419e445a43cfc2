package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// Every error has one form: what happened, then "Next:" and what to do.
type advised struct{ what, next string }

func (e advised) Error() string { return e.what + "\nNext: " + e.next }

const onlyReads = "this plugin only reads. Give the user the statement to run themselves."

func explainConnect(address string, err error) error {
	next := "have the user check that the server runs, and the settings that `mcprun inspect postgres` shows."
	cause := err.Error()
	if _, after, found := strings.Cut(cause, "dial error: "); found {
		cause = after
	}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		cause = server.Message
		switch server.Code {
		case "28P01":
			next = "have the user set the right password: mcprun secret set postgres password"
		case "3D000":
			next = "have the user name another: mcprun config postgres database=NAME"
		}
	} else if strings.Contains(cause, "channel binding") {
		next = "tell the user: the URL has channel_binding=require, which needs TLS and a SCRAM password, and nothing in between that ends TLS."
	} else if strings.Contains(cause, "certificate") {
		next = "have the user name the server's authority as http.ca_file in mcprun's config.toml, or check the host's name."
	}
	return advised{fmt.Sprintf("Cannot connect to PostgreSQL at %s: %s", address, cause), next}
}

// explain words the failure of a statement.
func explain(err error) error {
	if _, done := errors.AsType[advised](err); done || err == nil {
		return err
	}
	if _, large := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); large {
		return advised{fmt.Sprintf("A row is larger than %d MiB.", maxRowBytes>>20), "select less of it, as with left(column, 1000)."}
	}
	server, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || server.SeverityUnlocalized == "FATAL" {
		return advised{fmt.Sprintf("The connection to PostgreSQL was lost: %v", err), "call again; it reconnects by itself."}
	}
	what := fmt.Sprintf("PostgreSQL error %s: %s", server.Code, server.Message)
	if server.Position > 0 {
		what += fmt.Sprintf(" (at character %d)", server.Position)
	}
	for _, more := range []string{server.Detail, server.Hint} {
		if more != "" {
			what += "\n" + more
		}
	}
	return advised{what, adviceFor(server.Code)}
}

func adviceFor(code string) string {
	switch code {
	case "25006":
		return onlyReads
	case "42P01", "3F000":
		return "find the name with list_tables."
	case "42703":
		return "find the column with describe_table."
	case "42501":
		return "read something else, or have the user grant the role access."
	case "57014":
		return fmt.Sprintf("a statement may take %s. Narrow it, or see why it is slow with explain_query.", statementTime)
	case "08P01":
		return "give one value in params for each of $1, $2…"
	}
	return "correct the statement and call again."
}
