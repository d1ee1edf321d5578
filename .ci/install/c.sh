# shellcheck shell=bash
from_debian automake automake autoconf
