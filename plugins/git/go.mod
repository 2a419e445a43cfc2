module github.com/mcprun/mcprun/plugins/git

go 1.26.0

require (
	github.com/go-git/gcfg v1.5.1-0.20230307220236-3a3c6141e376
	github.com/go-git/go-git/v5 v5.19.4
	github.com/mcprun/mcprun/sdk-guest/go v0.0.0
	golang.org/x/text v0.44.0
)

require (
	github.com/go-git/go-billy/v5 v5.9.2 // indirect
	github.com/jbenet/go-context v0.0.0-20150711004518-d14ea06fba99 // indirect
	github.com/pjbgf/sha1cd v0.8.0 // indirect
	golang.org/x/net v0.62.0 // indirect
	gopkg.in/warnings.v0 v0.1.2 // indirect
)

replace github.com/mcprun/mcprun/sdk-guest/go => ../../sdk-guest/go
