#!/bin/bash
# Stands in for a program under its suite's own driver, and keeps each call as a case.
# It lies in HOME/bin under the program's name; HOME/real is the program.
home=${0%/bin/*}
name=${0##*/}
if [[ ! -f /proc/$$/fd/1 || -e $home/busy ]]; then
    exec -a "$name" "$home/real" "$@"
fi
: >"$home/busy"
call=$home/calls/$EPOCHREALTIME
mkdir -p "$call"
cp -a . "$call/files"
printf '%s\0' "$name" "$@" >"$call/arguments"
cat "/proc/$$/environ" >"$call/environment"
[[ -f /proc/$$/fd/0 ]] && cat "/proc/$$/fd/0" >"$call/0"
(exec -a "$name" "$home/real" "$@")
status=$?
echo "$status" >"$call/status"
for stream in 1 2; do
    path=$(readlink "/proc/$$/fd/$stream")
    printf %s "$path" >"$call/$stream.path"
    cp "$path" "$call/$stream"
done
rm "$home/busy"
exit "$status"
