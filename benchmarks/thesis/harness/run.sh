#!/bin/sh
# run.sh TEST [covered]: runs one test from the subject's root, on a covered build if asked.
if [ -n "$2" ] && [ "$(cat thesis/kind)" != covered ]; then
    sh thesis/build.sh covered || exit
fi
# A test that never gets to the mutated statement passes as it did before.
if [ -e thesis/reached ]; then
    reached=
    # shellcheck source=/dev/null
    . ./thesis/reached
    case " $reached " in *" $1 "*) ;; *) exit 0 ;; esac
fi
# A mutant may fill the disk, the memory or the process table. Root is exempt from the last limit.
ulimit -f 200000
# shellcheck disable=SC3045
ulimit -c 0 && ulimit -v 2000000 && ulimit -p 8000
export LC_ALL=C LOCPATH="$PWD/thesis/locales"
# shellcheck source=/dev/null
. "./thesis/cases/$1.sh"
