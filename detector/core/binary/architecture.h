#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clusterdetect {

// Architectures are named as in a GNU triplet: x86_64, aarch64, powerpc64le, i386, ...

// Of an ELF header's machine number, word size and byte order.
std::string architecture_of_elf(unsigned machine, bool is_64_bit, bool is_big_endian);
// Of a triplet, a processor name or a compiler's name: "arm64", "aarch64-linux-gnu-g++".
// Empty if it names none that we know.
std::string architecture_named(std::string_view name);
// Debian's directory name for it, such as x86_64-linux-gnu.
std::string multiarch_name(const std::string& architecture);

}  // namespace clusterdetect
