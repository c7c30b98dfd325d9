#include "core/binary/architecture.h"

#include <array>

#include "core/base/text.h"

namespace clusterdetect {
namespace {

struct KnownArchitecture {
  std::string_view name;
  unsigned machine;
  bool is_64_bit;
  bool is_big_endian;
  std::string_view other_names;
};

constexpr std::array<KnownArchitecture, 9> kArchitectures = {{
    {"x86_64", 62, true, false, " amd64 x64 "},
    {"aarch64", 183, true, false, " arm64 "},
    {"powerpc64le", 21, true, false, " ppc64le ppc64el "},
    {"powerpc64", 21, true, true, " ppc64 "},
    {"i386", 3, false, false, " i486 i586 i686 x86 "},
    {"arm", 40, false, false, " armhf armv6l armv7 armv7a armv7l "},
    {"riscv64", 243, true, false, ""},
    {"s390x", 22, true, true, ""},
    {"loongarch64", 258, true, false, ""},
}};

}  // namespace

std::string architecture_of_elf(unsigned machine, bool is_64_bit, bool is_big_endian) {
  for (const auto& known : kArchitectures) {
    if (known.machine == machine && known.is_64_bit == is_64_bit &&
        known.is_big_endian == is_big_endian) {
      return std::string(known.name);
    }
  }
  return std::string(is_64_bit ? "64" : "32") + "-bit ELF machine " + std::to_string(machine);
}

std::string architecture_named(std::string_view name) {
  const std::string word = lower(name.substr(0, name.find('-')));
  for (const auto& known : kArchitectures) {
    if (word == known.name || contains(known.other_names, " " + word + " ")) {
      return std::string(known.name);
    }
  }
  return {};
}

std::string multiarch_name(const std::string& architecture) {
  return architecture + (architecture == "arm" ? "-linux-gnueabihf" : "-linux-gnu");
}

}  // namespace clusterdetect
