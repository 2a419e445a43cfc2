package pitfall

import (
	"strings"
	"testing"

	"github.com/mcprun/mcprun/plugins/data/lex"
	"github.com/mcprun/mcprun/plugins/data/table"
)

func TestAPitfallIsNamedAndItsSoundTwinIsNot(t *testing.T) {
	columns := []Column{
		{"paid", "TRUE", table.Text, ""}, {"n", "1", table.Integer, ""}, {"2023", "5", table.Integer, ""},
		{"day", "02.01.24", table.Date, ""}, {"at", "1/5/2024 1:05 PM", table.Date, ""},
		{"worked", "8:30", table.Text, ""}, {"shop", "Rewe", table.Text, "Café"},
	}
	for _, c := range []struct{ wrong, sound, note string }{
		{"WHERE paid = true", "WHERE paid = 'FALSE'", "such as 'TRUE'"},
		{"WHERE t.Paid = 'true'", "WHERE paid IS NULL", "such as 'TRUE'"},
		{"WHERE paid", "paid, count(*)", "such as 'TRUE'"},
		{"sum(2023)", `sum("2023") WHERE n = 2023`, `as in "2023"`},
		{"CAST(x AS DATE)", "(SELECT x AS date)", "date(x)"},
		{"x LIKE 'MÜLLER'", "x LIKE '%東京 a'", "REGEXP"},
		{"lower(x) = 'émile'", "x = 'émile'", "REGEXP"},
		{"lower(shop) LIKE '%cafe%'", "shop LIKE '%2%'", `as in "Café"`},
		{"sum(worked)", "max(worked)", "hours alone"},
		{"at - day", "julianday(at) - julianday(day)", "year alone"},
		{"sum(n) / count(*)", "1.0 * sum(n) / count(*)", "remainder"},
		{"100 * n / n", "n / 2.0", "remainder"},
		{"day >= '15.01.2024'", "day >= '2024-01'", "YYYY-MM-DD"},
		{"day < 2024-01-15", "day <= '2024-01-15'", "YYYY-MM-DD"},
		{"at BETWEEN '2024-01-01' AND '2024-01-31'", "at >= '2024-01-01' AND at < '2024-02-01'", "has times"},
		{"at = '2024-01-01'", "date(at) = '2024-01-01'", "has times"},
	} {
		if notes := Notes(lex.Split("SELECT "+c.wrong), columns); len(notes) != 1 || !strings.Contains(notes[0], c.note) {
			t.Errorf("%s: got %q", c.wrong, notes)
		}
		if notes := Notes(lex.Split("SELECT "+c.sound), columns); notes != nil {
			t.Errorf("%s: got %q", c.sound, notes)
		}
	}
}
