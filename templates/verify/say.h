// How these programs talk to `detect verify`: in marked lines among whatever else is printed.
#pragma once

#include <cstdio>
#include <string>

// `kind` is pass, fail or skip; or singleton, from an MPI rank that finds itself alone.
inline void say(const char* kind, const std::string& text) {
  std::printf("\nverify-%s: %s\n", kind, text.c_str());
  std::fflush(stdout);
}
