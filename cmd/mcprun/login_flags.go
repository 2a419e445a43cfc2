package main

import (
	"github.com/spf13/pflag"

	"github.com/mcprun/mcprun/internal/manage/oauth"
)

// choiceFlags adds the flags that adapt a login to one authorization server.
func choiceFlags(flags *pflag.FlagSet, c *oauth.Choices) {
	flags.StringVar(&c.RedirectURI, "redirect-uri", "", "have the browser come back to `URL`, on localhost, 127.0.0.1 or [::1]")
	flags.StringArrayVar(&c.Params, "auth-param", nil, "add `NAME=VALUE` to the address that the browser opens")
	flags.BoolVar(&c.AssumePKCE, "assume-pkce", false, "use PKCE with S256 though the metadata does not mention it")
	flags.StringVar(&c.AcceptIssuer, "accept-issuer", "", "accept metadata that gives `ISSUER` in place of its own address")
	flags.StringVar(&c.AcceptResource, "accept-resource", "", "accept a server that calls itself `RESOURCE`, and send it tokens for that")
	flags.BoolVar(&c.NoResource, "no-resource", false, "do not tell the authorization server which server the token is for")
}
