#pragma once

#include <functional>
#include <optional>
#include <unordered_set>
#include <vector>

#include "core/binary/elf.h"

namespace clusterdetect {

std::uint32_t gnu_hash_of(std::string_view name);

// What the dynamic loader sees of an ELF file: segments, needs and exported symbols. Section
// headers are not used, so stripping changes nothing. Throws Damage.
class DynamicElf {
 public:
  // A symbol version. The last two are offsets of names; `library` is 0 if the file defines it.
  struct VersionName {
    std::uint64_t index = 0, name = 0, library = 0;
  };
  // The tables that symbol lookups use, as they are in the file.
  struct Tables {
    std::string symbols, names, versions;
    std::string buckets, chains;  // empty without a GNU hash table
    std::uint64_t symbol_size = 0, first_hashed = 0;
    std::vector<VersionName> version_names;
    bool is_big_endian = false, is_program = false;
  };
  // Indexes of the symbols that relocations name.
  struct Relocated {
    std::unordered_set<std::uint64_t> all, copied;
  };

  explicit DynamicElf(const Elf& elf);

  [[nodiscard]] Binary describe() const;
  // The address of a symbol that a link would bind to. Reads only its hash chain.
  [[nodiscard]] std::optional<std::uint64_t> find_symbol(const std::string& name) const;
  // Calls back with every such symbol.
  void each_symbol(const std::function<void(std::string_view)>& visit) const;
  [[nodiscard]] Tables read_tables() const;
  [[nodiscard]] Relocated relocated_symbols() const;
  // Empty if the file holds no bytes for the address.
  [[nodiscard]] std::string string_at_address(std::uint64_t address) const;

 private:
  struct Segment {
    std::uint64_t address = 0;
    Extent extent;
  };
  struct Symbol {
    std::uint64_t name = 0, address = 0;
    bool is_exported = false;
  };
  struct GnuHash {
    std::uint64_t bucket_count = 0, first_symbol = 0, buckets = 0, chains = 0;
  };

  [[nodiscard]] std::optional<std::uint64_t> tag(std::uint64_t wanted) const;
  [[nodiscard]] std::optional<std::uint64_t> offset_of(std::uint64_t address) const;
  // The file offset of the table that a tag points to; 0 without the tag.
  [[nodiscard]] std::uint64_t table(std::uint64_t wanted) const;
  [[nodiscard]] std::uint64_t read_number(std::uint64_t offset, unsigned width) const;
  [[nodiscard]] std::string name_at(std::uint64_t index) const;
  [[nodiscard]] std::uint64_t symbol_size() const { return elf_.is_64_bit() ? 24 : 16; }
  [[nodiscard]] Symbol decode_symbol(std::string_view bytes, std::uint64_t version) const;
  [[nodiscard]] GnuHash gnu_hash() const;
  [[nodiscard]] std::uint64_t symbol_count() const;
  void walk_symbols(const std::function<void(std::string_view, const Symbol&)>& visit) const;
  [[nodiscard]] bool is_program() const;
  [[nodiscard]] std::vector<VersionName> version_names(bool with_weak) const;

  const Elf& elf_;
  std::vector<Segment> segments_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> tags_;
  std::string interpreter_;
};

}  // namespace clusterdetect
