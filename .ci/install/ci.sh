# shellcheck shell=bash
from_conda actionlint actionlint
