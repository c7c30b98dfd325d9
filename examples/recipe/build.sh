#!/bin/bash
set -eu
# shellcheck disable=SC2086 # CMAKE_ARGS is a list of words
cmake -S . -B build -GNinja $CMAKE_ARGS
cmake --build build --target install
