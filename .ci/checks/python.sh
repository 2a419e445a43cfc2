#!/bin/sh
# Formats, lints, type-checks and tests the Python SDK, and checks the plugins written on it.
set -eu
cd "$(dirname "$0")/../.."
tools=${MCPRUN_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/mcprun-test}
export UV_CACHE_DIR="$tools/uv" UV_PYTHON_DOWNLOADS=never PYTHONDONTWRITEBYTECODE=1 RUFF_NO_CACHE=true
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
sdk='sdk-guest/python'
guests=testdata/guests/python

uv venv --quiet "$work/venv"
uv pip install --quiet --python "$work/venv" --requirements $guests/pyproject.toml \
  "$(grep -o 'componentize-py==[0-9.]*' internal/author/pybuild/snapshot.go)" ruff==0.17.8 mypy==2.5.0 pytest==9.2.0 jsonschema==4.26.0
PATH=$work/venv/bin:$PATH

mkdir "$work/template"
sed 's/\[\[% .Name %\]\]/demo/' internal/author/templates/python/server.py.tmpl >"$work/template/server.py"
ruff format --quiet --check --config $sdk/pyproject.toml $sdk $guests e2e/values/testdata "$work/template"
ruff check --quiet --config $sdk/pyproject.toml $sdk $guests e2e/values/testdata "$work/template"

cp -r $sdk/wit "$work/wit"
cp sdk-guest/wit/plugin.wit "$work/wit/deps"
componentize-py --quiet --wit-path "$work/wit" --world python bindings "$work/bindings"
MYPYPATH=$work/bindings mypy --config-file $sdk/pyproject.toml --cache-dir "$tools/mypy" --no-error-summary \
  $sdk/mcprun $guests/*.py "$work/template/server.py"

PYTHONPATH=$sdk pytest --quiet -p no:cacheprovider $sdk/tests
