package manifest

import (
	"fmt"
	"strings"
	"testing"
)

var databaseWithOptions = strings.Replace(database, "{name}", "{name}?{rest}", 1) + "config.rest.optional = true\n"

func TestOtherOptionsOfAPastedURLGoToOneSetting(t *testing.T) {
	m := mustParse(t, databaseWithOptions)
	const address = "postgresql://ana:pw@db/x"
	for text, want := range map[string]string{
		address: " ",
		address + "?schema=a%20b&sslmode=require&pool=5&":     "require schema=a%20b&pool=5",
		address + "?sslmode=disable&sslmode=require":          "require ",
		"psql '" + address + "?channel_binding=require'":      " channel_binding=require",
		`export DATABASE_URL="` + address + `?schema=public"`: " schema=public",
		"jdbc:" + address + "?ssl=true":                       " ssl=true",
	} {
		settings, secrets, err := m.Unfold(map[string]string{"url": text})
		rest, reset := settings["rest"]
		if got := settings["sslmode"] + " " + rest; got != want || !reset || settings["name"] != "x" || secrets["password"] != "pw" {
			t.Errorf("%s: got %v, %v", text, settings, err)
		}
	}
}

func TestNoCredentialIsTakenForAnOption(t *testing.T) {
	m := mustParse(t, databaseWithOptions)
	for text, cause := range map[string]string{
		"postgres://db/x?sslpassword=hunter2":  `"sslpassword"`,
		"postgres://db/x?api_key=hunter2":      `"api_key"`,
		"postgres://ana:12?a=hunter2@db/x":     "%3F",
		"postgres://ana:hunter2@a:5432,b:54/x": "several hosts",
	} {
		_, _, err := m.Unfold(map[string]string{"url": text})
		if wantError(t, err, cause); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error shows the password: %v", err)
		}
	}
	_, err := Parse([]byte(strings.Replace(databaseWithOptions, "{rest}", "{restt}", 1)))
	wantError(t, err, `"restt"`)
}
