# shellcheck shell=bash
from_debian cmake cmake make gcc
from_debian automake automake autoconf
