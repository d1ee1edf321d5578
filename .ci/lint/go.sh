# shellcheck shell=bash
probes=crates/runners/src/go/recording/probes
"$(go env GOROOT)/bin/gofmt" -d "$probes" | diff - /dev/null
go -C "$probes" vet
GOOS=windows go -C "$probes" vet
