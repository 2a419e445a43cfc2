package lint

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcprun/mcprun/internal/engine/admit"
	"github.com/mcprun/mcprun/manifest"
)

const goodText = "Lists the open orders. Use it when the user asks what is pending."

func goodTool(name string) manifest.Tool {
	return manifest.Tool{Name: name, Description: goodText, Risk: manifest.RiskRead, InputSchema: []byte(`{"type":"object","properties":{}}`)}
}

func goodPlugin() *Plugin {
	return &Plugin{
		Manifest: &manifest.Manifest{Name: "shop", Description: "A shop.", ABI: manifest.ABIMCP},
		Catalog:  &manifest.Catalog{Tools: []manifest.Tool{goodTool("get_order"), goodTool("list_orders"), goodTool("find_orders")}},
		Module:   &admit.Interface{},
	}
}

type change func(*Plugin)

func named(name string, risk manifest.Risk) change {
	return func(p *Plugin) { p.Catalog.Tools[0].Name, p.Catalog.Tools[0].Risk = name, risk }
}

func described(text string) change { return func(p *Plugin) { p.Catalog.Tools[0].Description = text } }

func input(schema string) change {
	return func(p *Plugin) { p.Catalog.Tools[0].InputSchema = json.RawMessage(schema) }
}

func param(name, description, rest string) change {
	return input(fmt.Sprintf(`{"type":"object","properties":{%q:{"description":%q,%s}}}`, name, description, rest))
}

func fields(n int) string {
	var all []string
	for i := range n {
		all = append(all, fmt.Sprintf(`"f%d":{"type":"string","description":"A field."}`, i))
	}
	return `"type":"object","properties":{` + strings.Join(all, ",") + "}"
}

func declares(c manifest.Capabilities, imports ...string) change {
	return func(p *Plugin) {
		p.Manifest.Capabilities = c
		for _, name := range imports {
			p.Module.Imports = append(p.Module.Imports, admit.Import{Name: name})
		}
	}
}

func both(changes ...change) change {
	return func(p *Plugin) {
		for _, c := range changes {
			c(p)
		}
	}
}

func allow(entry string) change {
	return func(p *Plugin) { p.Manifest.Lint.Allow = []string{entry} }
}

func toolCount(n int) change {
	return func(p *Plugin) {
		for i := len(p.Catalog.Tools); i < n; i++ {
			p.Catalog.Tools = append(p.Catalog.Tools, goodTool(fmt.Sprint("get_", i)))
		}
	}
}

func check(c change) []Finding {
	p := goodPlugin()
	c(p)
	return Check(*p)
}

func TestEachRuleFiresAloneAndSparesItsTwin(t *testing.T) {
	const text, read, write, destructive = `"type":"string"`, manifest.RiskRead, manifest.RiskWrite, manifest.RiskDestructive
	type caps = manifest.Capabilities
	deleting := named("delete_order", destructive)
	cases := []struct {
		rule      string
		bad, twin change
	}{
		{ruleNameVerb, named("order_details", read), named("reopen_order", read)},
		{ruleNameVerb, named("order_get", read), both(named("order_get", read), allow("name-verb:order_get"))},
		{ruleNameVerb, both(named("order_get", read), allow("name-verb:list_orders")), both(named("order_get", read), allow("name-verb"))},
		{ruleNameCase, named("getOrder", read), named("get", read)},
		{ruleNameCase, param("max_Age", "Days.", text), param("maxAge", "Days.", text)},
		{ruleNameLength, named("get_"+strings.Repeat("x", 40), read), named("get_"+strings.Repeat("x", 39), read)},
		{ruleDescription, described(""), described("Gets one order. Call this before changing it.")},
		{ruleDescription, described("Gets one order from the shop. It has every field."), described("获取一个订单。用户询问订单时使用。")},
		{ruleDescription, described(strings.Repeat(goodText, 40)), described(strings.Repeat(goodText, 30))},
		{ruleDescription, func(p *Plugin) { p.Manifest.Description = "" }, both()},
		{ruleParamDescription, param("city", " ", text), param("city", "A city.", text)},
		{ruleParamDescription, param("a", "A.", `"type":"array","items":{"properties":{"b":{}}}`), param("a", "A.", `"type":"array","items":{`+fields(1)+"}")},
		{ruleParamID, param("orderID", "The order.", text), param("orderID", "As list_orders gives it.", text)},
		{ruleParamID, param("ids", "For get_order.", text), param("ids", "From crm_find_people.", text)},
		{ruleParamCount, input("{" + fields(9) + "}"), input("{" + fields(8) + "}")},
		{ruleParamCount, param("a", "A.", fields(6)), param("a", "A.", fields(5))},
		{ruleParamCount, param("a", "A.", `"properties":{"b":{"description":"B.",`+fields(1)+"}}"), both()},
		{ruleParamCredential, param("apiKey", "A key.", text), param("key", "A key.", text)},
		{ruleParamCredential, param("access_token", "A token.", text), param("page_token", "A token.", text)},
		{ruleRisk, func(p *Plugin) { p.Unrated = []string{"get_order"} }, named("get_order", write)},
		{ruleRiskName, named("delete_order", write), named("cancel_order", write)},
		{ruleRiskName, both(named("add_order", read), declares(caps{Storage: true}, "path_open")), named("add_numbers", read)},
		{rulePreview, deleting, both(deleting, param("dry_run", "Only show.", `"type":"boolean"`))},
		{rulePreview, deleting, both(deleting, func(p *Plugin) { p.Catalog.Tools[1].Name = "preview_delete" })},
		{ruleSchema, input(`{"type":"object"}`), input(`{"type":"object","properties":{},"additionalProperties":false}`)},
		{ruleSchema, input(`{"type":"object","properties":{},"oneOf":[{}]}`), param("a", "A.", `"oneOf":[{"type":"string"}]`)},
		{ruleSchema, param("a", "A.", `"$ref":"#/$defs/a"`), param("const", "A.", text)},
		{ruleSchema, param("a", "A.", `"anyOf":[{"const":1}]`), param("a", "A.", `"enum":[1]`)},
		{ruleSchema, param("a", "A.", `"type":["string","null"]`), both()},
		{ruleSchema, param("a", "A.", `"type":"array"`), param("a", "A.", `"type":"array","items":{}`)},
		{ruleSchema, param("a", "A.", `"type":"array","items":true`), both()},
		{ruleToolCount, toolCount(41), toolCount(40)},
		{ruleCapability, declares(caps{HTTP: []string{"*"}}), declares(caps{HTTP: []string{"*"}}, "http_request")},
		{ruleCapability, declares(caps{Client: []string{"sampling"}}, "list_roots"), declares(caps{Client: []string{"roots"}}, "list_roots")},
		{ruleCapability, declares(caps{Files: "write"}, "path_open"), both(declares(caps{Files: "write"}, "path_open"), named("save", write))},
		{
			ruleCapability, declares(caps{HTTP: []string{"GET,POST https://a.example"}}, "http_request"),
			declares(caps{HTTP: []string{"READ-POST https://a.example"}}, "http_request"),
		},
		{ruleScan, both(described(goodText+"\u202e"), allow("scan")), allow("scan")},
		{ruleAllow, allow("name-verbs"), allow("name-verb")},
		{ruleAllow, allow("preview:gone"), allow("preview:get_order")},
	}
	untested := Rules()
	for i, c := range cases {
		untested = slices.DeleteFunc(untested, func(rule string) bool { return rule == c.rule })
		if found := check(c.bad); len(found) != 1 || found[0].Rule != c.rule || found[0].Fix == "" {
			t.Errorf("case %d: want one %s finding with a fix, got %+v", i, c.rule, found)
		}
		if found := check(c.twin); len(found) != 0 {
			t.Errorf("case %d: the twin of %s got %+v", i, c.rule, found)
		}
	}
	if len(untested) > 0 {
		t.Errorf("no case for %v", untested)
	}
}

func TestFixesSuggestTheNewName(t *testing.T) {
	for name, want := range map[string]string{"order_get": "get_order", "weather": "get_weather", "getHTTPStatus": "get_http_status"} {
		if found := check(named(name, manifest.RiskRead)); len(found) != 1 || !strings.Contains(found[0].Fix, want) {
			t.Errorf("%s: want a fix with %s, got %+v", name, want, found)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("get_X", goodText, "{"+fields(2)+`,"items":[true],"anyOf":7}`)
	f.Fuzz(func(t *testing.T, name, description, schema string) {
		for _, found := range check(both(named(name, manifest.RiskDestructive), described(description), input(schema))) {
			if found.Message == "" || found.Fix == "" {
				t.Errorf("incomplete finding %+v", found)
			}
		}
	})
}
