# shellcheck shell=bash
from_conda weed seaweedfs
