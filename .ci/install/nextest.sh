# shellcheck shell=bash
from_conda cargo-nextest cargo-nextest=0.9.132
