# shellcheck shell=bash
from_conda weed seaweedfs=4.18
