package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

const (
	connectTime = 10 * time.Second
	// maxRowBytes keeps one row well inside the plugin's memory.
	maxRowBytes = 16 << 20
)

func connect(ctx context.Context, o options) (*pgconn.PgConn, error) {
	host := mcprun.Setting("host")
	if host == "" {
		return nil, advised{"No database is set.", "have the user paste its URL: mcprun config postgres url=postgres://USER@HOST/DATABASE"}
	}
	port, err := strconv.ParseUint(mcprun.Setting("port"), 10, 16)
	if err != nil {
		return nil, advised{"The port is not a number.", "have the user correct it: mcprun config postgres port=5432"}
	}
	// pgx insists on making a Config itself. These values keep it from looking
	// for files and accounts, and leave TLS to dial.
	query := strings.ReplaceAll(o.driver.Encode(), "+", "%20")
	config, err := pgconn.ParseConfig(strings.TrimSuffix("postgres://unset:unset@unset/?sslmode=disable&"+query, "&"))
	if err != nil {
		_, cause, _ := strings.Cut(err.Error(), "`: ") // what comes before is the made-up URL
		return nil, advised{"One of the URL's options is wrong: " + cmp.Or(cause, err.Error()), pasteAgain}
	}
	config.Host, config.Port = strings.Trim(host, "[]"), uint16(port)
	config.User, config.Database = mcprun.Setting("user"), cmp.Or(config.Database, mcprun.Setting("database"))
	config.Password, _ = mcprun.Secret("password") // the server says if it needs one
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "mcprun")
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.MaxProtocolMessageBodyLen = maxRowBytes
	config.LookupFunc = func(_ context.Context, name string) ([]string, error) { return []string{name}, nil }
	config.DialFunc = o.dial

	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, explainConnect(net.JoinHostPort(config.Host, fmt.Sprint(port)), err)
	}
	return conn, nil
}
