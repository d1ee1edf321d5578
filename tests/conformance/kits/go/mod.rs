//! `go test`.
