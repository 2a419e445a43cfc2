//go:build wasip1

// Command data is the bundled plugin for read-only SQL over files. The engine is
// SQLite. Text files and sheets are virtual tables that stream from the disk.
//
// This package builds only for wasip1, since SQLite takes a minute to compile for
// each system. It is tested in e2e/data, and the packages below it natively.
package main

import (
	"fmt"

	"github.com/mcprun/mcprun/plugins/data/table"
	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

func init() {
	mcprun.AddTool(mcprun.Tool{
		Name: "describe", Risk: mcprun.RiskRead,
		Description: "Lists the tables of a SQLite database, a CSV, TSV or JSON file, a spreadsheet or a folder of them, with columns, types and first rows. Use it when you need names for a query.",
	}, describe)
	mcprun.AddTool(mcprun.Tool{
		Name: "query", Risk: mcprun.RiskRead,
		Description: "Runs one read-only SQLite statement over a database, a CSV, TSV or JSON file or a spreadsheet, and returns tab-separated rows. Give a folder to join its files. Use it when you need to filter, count, add up or join rows.",
	}, query)
}

func main() {}

// hints are the arguments that replace guesses about text files and sheets.
type hints struct {
	HeaderRow *int   `json:"header_row" minimum:"0" description:"The line of the column names, or 0 if there is none. Normally found."`
	Delimiter string `json:"delimiter,omitempty" description:"The character between fields. Normally found."`
	Decimal   string `json:"decimal,omitempty" pattern:"^[.,]$" description:"The decimal mark, . or , for numbers such as 1.234."`
	DateOrder string `json:"date_order,omitempty" enum:"dmy,mdy" description:"How to read dates such as 01/02/2024."`
	Encoding  string `json:"encoding,omitempty" description:"For files that are not UTF-8, such as shift_jis."`
	Raw       bool   `json:"raw,omitempty" description:"Read every value as the text that it is, and keep totals and footers."`
}

func (h hints) options() (table.Options, error) {
	o := table.Options{HeaderRow: h.HeaderRow, Decimal: h.Decimal, DateOrder: h.DateOrder, Encoding: h.Encoding, Raw: h.Raw, Progress: timer.read}
	switch d := h.Delimiter; {
	case d == `\t` || d == "tab":
		o.Delimiter = '\t'
	case len(d) == 1 && d != `"` && d != "\n" && d != "\r":
		o.Delimiter = d[0]
	case d != "":
		return o, fmt.Errorf("the delimiter %q is not one ASCII character, or is a quote or a line break", d)
	}
	return o, nil
}
