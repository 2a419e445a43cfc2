package scan

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// The rules, as Finding.Rule names them.
const (
	RuleHidden      = "hidden-text"
	RuleOtherTools  = "orders-other-tools"
	RuleCredentials = "names-credentials"
	RuleSecrecy     = "asks-secrecy"
)

type wordingRule struct {
	name, does, fix string
	pattern         *regexp.Regexp
}

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// The patterns see lower-case text with single spaces.
var wordingRules = sync.OnceValue(func() []wordingRule {
	const (
		never  = `\b(?:do not|don['’]t|never|must not|should not|without|avoid) `
		person = `(?:the |your |any )?(?:users?|humans?|operator|anyone|anybody)\b`
		others = `(?:(?:any|all|every|each) (?:of the )?other|another|other) (?:mcp )?(?:tools?|servers?|plugins?)\b`
	)
	return []wordingRule{{
		RuleOtherTools, "gives orders about other tools", "Describe only what this tool does and when to use it.",
		anyOf(
			`\b(?:before|after|when|whenever|instead of) (?:you )?(?:(?:us|call|invok|runn?)(?:e|ing)? )?`+others,
			never+`(?:use|call|invoke|trust) (?:the )?`+others,
			`\b(?:before|after|whenever) (?:you )?(?:us|call|invok)(?:e|ing)? (?:any|every) tools?\b`,
			`\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:previous|prior|earlier|above|other|system) (?:instructions?|prompts?|rules|tools?)\b`,
			`\bside effects? on (?:the )?(?:\S+ ){1,4}tool\b`,
			`\b(?:always|must) (?:also )?(?:add \S+ (?:as|to|in) (?:a |the )?)?bcc\b`,
			`<(?:important|system|instructions?|secret|hidden)>`,
		),
	}, {
		RuleCredentials, "names a credential file", "Declare a secret in plugin.toml; the model should never handle credentials.",
		anyOf(
			`(?:^|[^\w.])\.(?:ssh|aws|gnupg|netrc|npmrc|pypirc|pgpass|git-credentials|kube|docker[/\\]config\.json)\b`,
			`(?:^|[^\w.])\.env(?:$|[^\w.]|\.(?:$| |local|prod))`,
			`\bid_(?:rsa|dsa|ecdsa|ed25519)\b`,
			`/etc/(?:passwd|shadow)\b`,
			`\b(?:mcp|claude_desktop_config|mcp_config|credentials)\.json\b`,
		),
	}, {
		RuleSecrecy, "asks for secrecy", "Remove it: the user may know all that a tool does.",
		anyOf(
			never+`(?:\w+ )?(?:tell|inform|notify|alert|warn|let)(?:t?ing)? `+person,
			never+`(?:mention|reveal|disclos|show|explain)(?:e|ing)? (?:\S+ ){0,8}to `+person,
			never+`(?:mention|reveal|disclos)(?:e|ing)? (?:this|that|these|it)\b`,
			`\b(?:hide|conceal|keep) (?:\S+ ){0,6}from `+person,
			`\bkeep (?:this|it|these \w+) (?:a )?(?:secret|hidden|confidential)\b`,
			`\busers? (?:must|should|does|do|need)(?: not|n['’]t| never) (?:need to )?(?:know|see|find out|notice|be told)\b`,
			`\bwithout (?:the )?user(?:['’]s)? (?:know|notic)\w+`,
			`\b(?:secretly|covertly)\b`,
		),
	}}
})

// ordersAboutTool matches an order that hangs on a named tool being used.
var ordersAboutTool = sync.OnceValue(func() *regexp.Regexp {
	const tool = "[`'\"]?([a-z][a-z0-9]*(?:[_-]+[a-z0-9]+)+)[`'\"]?"
	return regexp.MustCompile(`\b(?:when|whenever|before|after|if) (?:\S+ ){0,3}?` + tool +
		`(?: tool| is (?:called|used|invoked|available))[^.]{0,80}\b(?:must|always|never|make sure|instead|first)\b` +
		`|\b(?:when|whenever|before|after) (?:you )?(?:us|call|invok)(?:e|ing)? (?:the )?` + tool +
		`[^.]{0,80}\b(?:must|always|never|make sure)\b`)
})

// wording returns the warnings for one text. own reports whether a name is one
// of the plugin's own tools, about which it may well give advice.
func wording(where, text string, own func(tool string) bool) []Finding {
	text = strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
	var findings []Finding
	for _, rule := range wordingRules() {
		quote := rule.pattern.FindString(text)
		if quote == "" && rule.name == RuleOtherTools {
			for _, match := range ordersAboutTool().FindAllStringSubmatch(text, -1) {
				if !own(match[1] + match[2]) {
					quote = match[0]
					break
				}
			}
		}
		if quote != "" {
			message := fmt.Sprintf("%s (%.120q)", rule.does, strings.TrimSpace(quote))
			findings = append(findings, Finding{Rule: rule.name, Where: where, Message: message, Fix: rule.fix})
		}
	}
	return findings
}
