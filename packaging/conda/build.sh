#!/bin/bash
set -eu
# shellcheck disable=SC2086 # CMAKE_ARGS is a list of words
cmake -S . -B conda-build -GNinja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" -DBUILD_TESTING=OFF
cmake --build conda-build --parallel "$CPU_COUNT"
cmake --install conda-build --strip
