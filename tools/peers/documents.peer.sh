# shellcheck shell=bash
# The libraries with which e2e/documents writes and damages documents.
once documents documents.txt from_pypi
