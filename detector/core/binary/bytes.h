#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace clusterdetect {

// A file is not what its format promises. The text says how.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The unsigned number of `width` bytes at `offset`.
inline std::uint64_t number_at(std::string_view bytes, std::uint64_t offset, unsigned width,
                               bool big_endian) {
  if (offset > bytes.size() || width > bytes.size() - offset) throw Damage("a table is cut short");
  const char* start = bytes.data() + offset;
  std::uint64_t number = 0;
  // Symbol lookups spend most of their time here.
  if (!big_endian && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
    std::memcpy(&number, start, width);
    return number;
  }
  for (unsigned i = 0; i < width; ++i) {
    number = number << 8U | static_cast<unsigned char>(start[big_endian ? i : width - 1 - i]);
  }
  return number;
}

// The text from `offset` to the next NUL or the end.
inline std::string_view string_at(std::string_view bytes, std::uint64_t offset) {
  if (offset >= bytes.size()) return {};
  bytes.remove_prefix(offset);
  return bytes.substr(0, bytes.find('\0'));
}

// No table of a real library comes near this; a claim above it is damage.
constexpr std::uint64_t kTableLimit = std::uint64_t{256} << 20U;

}  // namespace clusterdetect
