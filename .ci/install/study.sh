# shellcheck shell=bash
from_debian chromium chromium fonts-dejavu-core
