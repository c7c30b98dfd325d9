// What CMake tells us. docs/protocol.md describes the whole exchange.
#pragma once

#include "core/policy/memory.h"

namespace clusterdetect {

// NAME=VALUE records, each ended by the byte 30.
Variables parse_records(std::string_view text);
// The records of a file. Throws std::runtime_error if it cannot be read.
Variables read_records(const std::string& file);

// CMake code that tells cmake/detail/ which variables a request holds, and what the packages are
// called.
std::string configure_manifest();

// Adds the user's packages and profiles, before anything else reads the request. Throws InputError.
void use_catalog_of(Host& host, const Variables& request);

// A configure's settings, with the environment that its build tree remembers.
struct Settings {
  Settings(Host& host, Variables request);

  Variables variables;
  Memory memory;
  Inputs inputs;
};

}  // namespace clusterdetect
