# Builds a release; docs/releases.md says how to run it.
version: 2
project_name: mcprun

before:
  hooks:
    - go run ./packaging notices packaging/generated/THIRD-PARTY-LICENSES
    - go run ./packaging completions packaging/generated/completions

builds:
  - main: ./cmd/mcprun
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post:
        - >-
          go run ./packaging mcpb {{ .Version }} {{ .Os }}
          "dist/mcprun_{{ .Version }}_{{ .Os }}_{{ .Arch }}.mcpb" "{{ .Path }}"
          LICENSE packaging/generated/THIRD-PARTY-LICENSES

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README*
      - src: packaging/generated/THIRD-PARTY-LICENSES
        strip_parent: true
      - src: packaging/generated/completions/*
        dst: completions
        strip_parent: true

nfpms:
  - formats: [deb]
    description: &description MCP server that runs each tool as a signed, sandboxed WebAssembly plugin
    homepage: &homepage https://github.com/mcprun/mcprun
    maintainer: The mcprun project
    license: Apache-2.0
    section: utils
    recommends: [ca-certificates]
    scripts:
      postinstall: packaging/deb/postinst.sh
      preremove: packaging/deb/prerm.sh
    contents:
      - src: packaging/deb/apparmor
        dst: /usr/share/mcprun/apparmor
      - src: LICENSE
        dst: /usr/share/doc/mcprun/copyright
      - src: packaging/generated/THIRD-PARTY-LICENSES
        dst: /usr/share/doc/mcprun/THIRD-PARTY-LICENSES
      - src: packaging/generated/completions/mcprun.bash
        dst: /usr/share/bash-completion/completions/mcprun
      - src: packaging/generated/completions/mcprun.zsh
        dst: /usr/share/zsh/vendor-completions/_mcprun
      - src: packaging/generated/completions/mcprun.fish
        dst: /usr/share/fish/vendor_completions.d/mcprun.fish

# Both manifests are always written to dist/. They are pushed only when the
# release has a token for their repositories.
homebrew_casks:
  - description: *description
    homepage: *homepage
    repository:
      owner: mcprun
      name: homebrew-tap
      token: "{{ .Env.TAP_TOKEN }}"
    skip_upload: &without-token '{{ if envOrDefault "TAP_TOKEN" "" }}auto{{ else }}true{{ end }}'
    completions:
      bash: completions/mcprun.bash
      zsh: completions/mcprun.zsh
      fish: completions/mcprun.fish
    caveats: |
      mcprun is not notarised. If macOS refuses to open it, run:
        xattr -d com.apple.quarantine "$(which mcprun)"

scoops:
  - description: *description
    homepage: *homepage
    license: Apache-2.0
    repository:
      owner: mcprun
      name: scoop-bucket
      token: "{{ .Env.TAP_TOKEN }}"
    skip_upload: *without-token

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.mcpb

release:
  github:
    owner: mcprun
    name: mcprun
  prerelease: auto
  extra_files:
    - glob: dist/*.mcpb
