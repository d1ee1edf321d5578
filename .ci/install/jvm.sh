# shellcheck shell=bash
from_conda checkstyle checkstyle
from_conda gradle gradle=9.3.1
