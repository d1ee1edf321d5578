# shellcheck shell=bash
from_debian javac default-jdk-headless
from_debian mvn maven
from_debian checkstyle checkstyle
from_conda gradle gradle=9.3.1
