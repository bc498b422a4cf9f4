#!/usr/bin/env bash
# Gradescope runs this once, from /autograder/source, when it builds the image.
set -euo pipefail
cd "$(dirname "$0")"

if ! python3 -m pip --version; then
    apt-get update
    apt-get install -y python3-pip
fi
# uv downloads Python 3.14 if the image does not have it.
python3 -m pip install --quiet --target tools uv
export UV_PYTHON_INSTALL_DIR=$PWD/python  # the default is in /root, which other users cannot read
tools/bin/uv venv --no-project --python 3.14 environment
tools/bin/uv pip install --quiet --compile-bytecode --python environment ./project
environment/bin/python -c "import matplotlib.pyplot"  # builds the font cache once, in the image
