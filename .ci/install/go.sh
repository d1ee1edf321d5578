# shellcheck shell=bash
from_conda go go=1.26
