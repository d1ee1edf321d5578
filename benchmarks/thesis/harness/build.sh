#!/bin/sh
# build.sh plain|covered: builds the program, and puts it where the tests look for it.
set -e
make -s -f thesis/Makefile KIND="$1"
echo "$1" >thesis/kind
