#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/binary/binary.h"
#include "core/binary/bytes.h"
#include "core/host/file.h"

namespace clusterdetect {

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// An ELF file or archive member: its header, its sections and its bytes. Throws Damage.
class Elf {
 public:
  static constexpr std::string_view kMagic = "\177ELF";

  struct Section {
    std::uint64_t name = 0, type = 0, flags = 0, link = 0, info = 0;
    Extent extent;
  };

  Elf(File& file, Extent extent);

  [[nodiscard]] std::string architecture() const;
  [[nodiscard]] bool is_64_bit() const { return word_ == 8; }
  [[nodiscard]] bool is_big_endian() const { return big_endian_; }
  [[nodiscard]] unsigned word() const { return word_; }
  [[nodiscard]] std::uint64_t number(std::string_view bytes, std::uint64_t offset,
                                     unsigned width) const {
    return number_at(bytes, offset, width, big_endian_);
  }
  // A field of the file header, by its offset and width in the 32-bit and the 64-bit form.
  [[nodiscard]] std::uint64_t header(unsigned offset32, unsigned offset64, unsigned width) const {
    return number(header_, is_64_bit() ? offset64 : offset32, width);
  }

  void require_whole(Extent part) const;
  [[nodiscard]] std::string read(Extent part) const;
  // Up to a NUL, the end of the file, or a generous limit.
  [[nodiscard]] std::string read_string(std::uint64_t offset) const;
  [[nodiscard]] Extent section_table() const;
  [[nodiscard]] std::vector<Section> sections() const;
  // Where string constants are, as offsets into the file that holds this object.
  [[nodiscard]] std::vector<Extent> read_only_data() const;

 private:
  File& file_;
  Extent extent_;
  std::string header_;
  unsigned word_ = 8;
  bool big_endian_ = false;
};

}  // namespace clusterdetect
