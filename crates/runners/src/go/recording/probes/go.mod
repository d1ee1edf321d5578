// Only for the linters. These files are built in the user's module, in its version of Go.
module probes

go 1.12
