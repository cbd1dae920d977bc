#!/usr/bin/env bash
# Gradescope runs this once, to build its image. It installs the wheel beside it.
set -euo pipefail
cd "$(dirname "$0")"

wheels=(beat_the_baseline-*.whl)
if [[ ! -f ${wheels[0]} || ${#wheels[@]} -gt 1 ]]; then
    echo "The zip needs exactly one wheel of the course; see docs/teaching.md." >&2
    exit 1
fi

# The image's own Python may be too old for the course, so uv provides one.
apt-get update
apt-get install --yes python3-venv
python3 -m venv ../uv
../uv/bin/pip install uv
../uv/bin/uv venv --python 3.12 ../venv
../uv/bin/uv pip install --python ../venv --compile-bytecode "./${wheels[0]}"
