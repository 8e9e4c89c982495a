# shellcheck shell=bash
# Harbor needs Python 3.12 or later, so it has an environment of its own.

from_pypi_with_new_python() {
  local python
  for python in python3.14 python3.13 python3.12 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[2-4].*/bin/python3; do
    if "$python" -m venv "$1" 2>/dev/null; then
      "$1/bin/pip" install --no-compile -r "$2"
      return
    fi
  done
  echo "Harbor needs Python 3.12 or later, with its venv module" >&2
  return 1
}

once harbor harbor.txt from_pypi_with_new_python
