# shellcheck shell=bash
from_conda checkstyle checkstyle=13.3.0
from_conda gradle gradle=9.3.1
