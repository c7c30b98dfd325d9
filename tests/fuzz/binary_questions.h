#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "core/binary/binder.h"

// Asks all that detection asks of a library, of a file with these bytes.
inline void ask_binary_questions(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  static const int descriptor = ::memfd_create("input", 0);
  if (::ftruncate(descriptor, 0) != 0 ||
      ::pwrite(descriptor, data, size, 0) != static_cast<ssize_t>(size))
    std::abort();
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
  Host host{Machine()};
  read_binary(host, path);
  defines_symbol(host, path, "ncclCommInitRank");
  defines_symbol(host, path, "_ZN4gloo*");
  Loader loader(host, {});
  Binder(host, loader).unresolved(Binding::kLoader, {{path}, {}, {"*"}, {}});
  string_variable(host, path, "ompi_version_string");
  strings_after(host, path, "NCCL version ", "ncclCommInitRank");
  string_abis(host, path, "4gloo");
  position_dependence(host, path);
}
