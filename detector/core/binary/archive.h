#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/binary/elf.h"

namespace clusterdetect {

// A static library in the System V format that GNU and LLVM write. Throws Damage.
class Archive {
 public:
  struct Member {
    std::string name;
    Extent extent;
  };

  static bool recognises(std::string_view first_bytes);
  explicit Archive(File& file);

  // Also checks that the archive is whole, without walking all of it.
  [[nodiscard]] Binary describe() const;
  // Calls back with each symbol of the index, and the offset of its member.
  void each_symbol(const std::function<void(std::string_view, std::uint64_t)>& visit) const;
  // Calls back with each member that is an ELF object, and its offset, until told to stop.
  void each_object(const std::function<bool(std::uint64_t, const Elf&)>& visit) const;
  [[nodiscard]] std::string name_at(std::uint64_t offset) const;
  // Nothing if the member is not ELF, or lies outside a thin archive.
  [[nodiscard]] std::optional<Elf> object_at(std::uint64_t offset) const;

 private:
  [[nodiscard]] Member member_at(std::uint64_t offset) const;

  File& file_;
  bool is_thin_ = false;
  unsigned index_word_ = 4;
  std::string index_;
  Extent long_names_;
  std::uint64_t first_object_ = 0;
};

}  // namespace clusterdetect
