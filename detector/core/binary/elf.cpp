#include "core/binary/elf.h"

#include <algorithm>

#include "core/binary/architecture.h"

namespace clusterdetect {

Elf::Elf(File& file, Extent extent) : file_(file), extent_(extent), header_(read({0, 52})) {
  const char word_size = header_[4];
  const char byte_order = header_[5];
  if (!starts_with(header_, kMagic) || word_size < 1 || word_size > 2 || byte_order < 1 ||
      byte_order > 2) {
    throw Damage("its ELF header is not valid");
  }
  word_ = word_size == 2 ? 8 : 4;
  big_endian_ = byte_order == 2;
  if (is_64_bit()) header_ = read({0, 64});
}

std::string Elf::architecture() const {
  return architecture_of_elf(static_cast<unsigned>(header(18, 18, 2)), is_64_bit(), big_endian_);
}

void Elf::require_whole(Extent part) const {
  if (part.size > 0 && (part.offset > extent_.size || part.size > extent_.size - part.offset)) {
    throw Damage("it is cut short at " + std::to_string(extent_.size) + " bytes");
  }
}

std::string Elf::read(Extent part) const {
  require_whole(part);
  if (part.size > kTableLimit) throw Damage("it claims a table of more than 256 MB");
  std::string bytes = file_.read(extent_.offset + part.offset, part.size);
  if (bytes.size() != part.size) throw Damage("it shrank or failed while being read");
  return bytes;
}

std::string Elf::read_string(std::uint64_t offset) const {
  constexpr std::uint64_t kLongest = 1U << 18U;
  require_whole({offset, 1});
  for (std::uint64_t length = 64;; length *= 8) {
    const std::string bytes = read({offset, std::min(length, extent_.size - offset)});
    const auto text = string_at(bytes, 0);
    if (text.size() < length) return std::string(text);
    if (length >= kLongest) throw Damage("a name in it has no end");
  }
}

Extent Elf::section_table() const {
  const std::uint64_t offset = header(32, 40, word_);
  std::uint64_t count = header(48, 60, 2);
  if (offset == 0) return {};
  // A count that does not fit the header is the size field of section 0.
  if (count == 0) count = number(read({offset + 8 + 3 * std::uint64_t{word_}, word_}), 0, word_);
  return {offset, std::min(count, kTableLimit) * (is_64_bit() ? 64 : 40)};
}

std::vector<Elf::Section> Elf::sections() const {
  const std::string table = read(section_table());
  const std::uint64_t w = word_;
  std::vector<Section> all;
  for (std::uint64_t at = 0; at < table.size(); at += 16 + 6 * w) {
    all.push_back({number(table, at, 4),
                   number(table, at + 4, 4),
                   number(table, at + 8, word_),
                   number(table, at + 8 + 4 * w, 4),
                   number(table, at + 12 + 4 * w, 4),
                   {number(table, at + 8 + 2 * w, word_), number(table, at + 8 + 3 * w, word_)}});
  }
  return all;
}

std::vector<Extent> Elf::read_only_data() const {
  const auto all = sections();
  const std::uint64_t names_index = header(50, 62, 2);
  // Without section names, the constants still come before the bulky device code.
  if (names_index == 0 || names_index >= all.size()) return {extent_};
  const std::string names = read(all[names_index].extent);
  std::vector<Extent> extents;
  for (const auto& section : all) {
    if (!starts_with(
            std::string_view(names).substr(std::min<std::uint64_t>(section.name, names.size())),
            ".rodata")) {
      continue;
    }
    require_whole(section.extent);
    extents.push_back({extent_.offset + section.extent.offset, section.extent.size});
  }
  return extents;
}

}  // namespace clusterdetect
