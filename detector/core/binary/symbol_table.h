#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/binary/dynamic.h"

namespace clusterdetect {

// Who asks for a symbol. Each matches symbol versions by rules of its own.
enum class Binding {
  kLoader,  // also takes a definition without a version for a reference that has one
  kLinker,  // for a shared library's reference
  kObject,  // the linker, for an object file's reference: only default versions count
};

struct Reference {
  std::string_view name;
  std::string_view version;  // may be empty
  std::string_view library;  // that had this version when the file was linked
  std::uint64_t index = 0;
  bool is_defined = false;  // then it is a reference only if a copy relocation names it
};

// The dynamic symbols of one file, in memory. Throws Damage.
class SymbolTable {
 public:
  explicit SymbolTable(const DynamicElf& file);

  [[nodiscard]] bool defines(const Reference& reference, std::uint32_t hash, Binding binding) const;
  // Calls back with each symbol that must come from elsewhere. Weak ones need not.
  void each_reference(const std::function<void(const Reference&)>& visit) const;

 private:
  struct Version {
    std::string_view name;
    std::string_view library;
  };

  [[nodiscard]] std::uint64_t number(const std::string& table, std::uint64_t offset,
                                     unsigned width) const {
    return number_at(table, offset, width, tables_.is_big_endian);
  }
  [[nodiscard]] std::uint64_t version_index(std::uint64_t symbol) const;
  [[nodiscard]] bool matches(std::uint64_t symbol, const Reference& reference,
                             Binding binding) const;

  DynamicElf::Tables tables_;
  std::uint64_t count_ = 0;
  std::vector<Version> versions_;
  std::unordered_multimap<std::string_view, std::uint64_t> by_name_;  // without a GNU hash table
};

}  // namespace clusterdetect
