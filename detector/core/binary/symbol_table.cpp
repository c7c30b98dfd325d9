#include "core/binary/symbol_table.h"

#include <algorithm>

namespace clusterdetect {
namespace {

constexpr std::uint64_t kHiddenVersion = 0x8000, kFirstNamedVersion = 2;

}  // namespace

SymbolTable::SymbolTable(const DynamicElf& file)
    : tables_(file.read_tables()), count_(tables_.symbols.size() / tables_.symbol_size) {
  for (const auto& [index, name, library] : tables_.version_names) {
    versions_.resize(std::max<std::size_t>(versions_.size(), index + 1));
    versions_[index] = {string_at(tables_.names, name),
                        library == 0 ? "" : string_at(tables_.names, library)};
  }
  for (std::uint64_t i = 1; tables_.buckets.empty() && i < count_; ++i)
    by_name_.emplace(string_at(tables_.names, number(tables_.symbols, i * tables_.symbol_size, 4)),
                     i);
}

std::uint64_t SymbolTable::version_index(std::uint64_t symbol) const {
  return tables_.versions.empty() ? 0 : number(tables_.versions, 2 * symbol, 2);
}

bool SymbolTable::matches(std::uint64_t symbol, const Reference& reference, Binding binding) const {
  const std::uint64_t at = symbol * tables_.symbol_size;
  const bool is_wide = tables_.symbol_size == 24;
  const bool is_local = number(tables_.symbols, at + (is_wide ? 4 : 12), 1) >> 4U == 0;
  if (is_local || number(tables_.symbols, at + (is_wide ? 6 : 14), 2) == 0 ||
      string_at(tables_.names, number(tables_.symbols, at, 4)) != reference.name)
    return false;
  const bool is_hidden = (version_index(symbol) & kHiddenVersion) != 0;
  const std::uint64_t index = version_index(symbol) & ~kHiddenVersion;
  // A file from before the library had versions gets the oldest one.
  if (reference.version.empty())
    return !is_hidden || (binding != Binding::kObject && index <= kFirstNamedVersion);
  if (index < kFirstNamedVersion) return binding == Binding::kLoader && !is_hidden;
  return index < versions_.size() && versions_[index].name == reference.version;
}

bool SymbolTable::defines(const Reference& reference, std::uint32_t hash, Binding binding) const {
  if (tables_.buckets.empty()) {
    const auto [first, last] = by_name_.equal_range(reference.name);
    return std::any_of(
        first, last, [&](const auto& entry) { return matches(entry.second, reference, binding); });
  }
  const auto bucket_count = static_cast<std::uint32_t>(tables_.buckets.size() / 4);
  auto symbol = number(tables_.buckets, std::uint64_t{4} * (hash % bucket_count), 4);
  for (; symbol != 0 && symbol >= tables_.first_hashed && symbol < count_; ++symbol) {
    const auto link = number(tables_.chains, 4 * (symbol - tables_.first_hashed), 4);
    if ((link | 1U) == (hash | 1U) && matches(symbol, reference, binding)) return true;
    if ((link & 1U) != 0) break;
  }
  return false;
}

void SymbolTable::each_reference(const std::function<void(const Reference&)>& visit) const {
  constexpr std::uint64_t kGlobal = 1, kVariable = 1;
  const bool is_wide = tables_.symbol_size == 24;
  for (std::uint64_t symbol = 1; symbol < count_; ++symbol) {
    const std::uint64_t at = symbol * tables_.symbol_size;
    const bool is_defined = number(tables_.symbols, at + (is_wide ? 6 : 14), 2) != 0;
    if (is_defined && !tables_.is_program) continue;
    const auto info = number(tables_.symbols, at + (is_wide ? 4 : 12), 1);
    if (info >> 4U != kGlobal || (is_defined && (info & 15U) != kVariable)) continue;
    const std::uint64_t index = version_index(symbol) & ~kHiddenVersion;
    const Version version = index < versions_.size() ? versions_[index] : Version{};
    visit({string_at(tables_.names, number(tables_.symbols, at, 4)), version.name, version.library,
           symbol, is_defined});
  }
}

}  // namespace clusterdetect
