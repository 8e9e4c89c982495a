# shellcheck shell=bash
# PowerShell, for the form of the instructions skill that Windows runs. Debian has none.
from_conda() { micromamba create -y -q -p "$1" -c conda-forge --file "$2"; }
once powershell powershell.txt from_conda
