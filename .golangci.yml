version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        manifest:
          list-mode: lax
          files: ["${base-path}/manifest/*", "!$test"]
          allow:
            - github.com/mcprun/mcprun/internal/base/textfile
          deny:
            - {pkg: github.com/mcprun/mcprun/, desc: &direction "imports point one way; see docs/architecture.md"}
        hostfuncs:
          list-mode: lax
          files: ["${base-path}/hostfuncs/*", "!$test"]
          allow:
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/internal/base/textfile
          deny:
            - {pkg: github.com/mcprun/mcprun/, desc: *direction}
        runtime:
          list-mode: lax
          files: ["${base-path}/runtime/*", "!$test"]
          allow:
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/hostfuncs
            - github.com/mcprun/mcprun/internal/engine/admit
            - github.com/mcprun/mcprun/internal/engine/compile
            - github.com/mcprun/mcprun/internal/driver/quickjs/jspack
          deny:
            - {pkg: github.com/mcprun/mcprun/, desc: *direction}
        store:
          list-mode: lax
          files: ["${base-path}/internal/state/store/*", "!$test"]
          deny:
            - {pkg: github.com/mcprun/mcprun/runtime, desc: *direction}
            - {pkg: github.com/mcprun/mcprun/internal/serve/lineup, desc: *direction}
            - {pkg: github.com/mcprun/mcprun/internal/manage/install, desc: *direction}
        below-server:
          list-mode: lax
          files: ["${base-path}/internal/**", "!${base-path}/internal/serve/server/*", "!${base-path}/internal/testkit/*", "!$test"]
          deny:
            - {pkg: github.com/mcprun/mcprun/internal/serve/server, desc: *direction}
            - {pkg: github.com/mcprun/mcprun/internal/serve/stdio, desc: *direction}
            - {pkg: github.com/mcprun/mcprun/internal/testkit, desc: *direction}
        server:
          list-mode: lax
          files: ["${base-path}/internal/serve/server/*", "!$test"]
          allow:
            - github.com/mcprun/mcprun/manifest
            - github.com/mcprun/mcprun/internal/serve/call
            - github.com/mcprun/mcprun/internal/serve/lineup
            - github.com/mcprun/mcprun/internal/serve/stdio
          deny:
            - {pkg: github.com/mcprun/mcprun/, desc: *direction}
        plugins:
          list-mode: lax
          files: ["${base-path}/plugins/**", "${base-path}/sdk-guest/**", "!$test"]
          allow:
            - github.com/mcprun/mcprun/sdk-guest/go
            - github.com/mcprun/mcprun/plugins
          deny:
            - {pkg: github.com/mcprun/mcprun/, desc: *direction}
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The newest MCP revision deprecates roots, sampling and logging; older clients still use them.
      - linters: [staticcheck]
        text: "SA1019.*SEP-2577"
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
