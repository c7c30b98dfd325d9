#include "core/binary/relocations.h"

#include <algorithm>

namespace clusterdetect {
namespace {

enum class Addressing { kFree, kAbsolute, kNearSymbol, kExecutableTls };

Addressing addressing_of(bool is_x86, std::uint64_t type) {
  if (is_x86) {
    if (type == 10 || type == 11) return Addressing::kAbsolute;          // R_X86_64_32, _32S
    if (type == 2) return Addressing::kNearSymbol;                       // _PC32
    return type == 23 ? Addressing::kExecutableTls : Addressing::kFree;  // _TPOFF32
  }
  if (type == 258 || (type >= 263 && type <= 269))
    return Addressing::kAbsolute;                   // _ABS32, _MOVW_UABS
  if (type == 275) return Addressing::kNearSymbol;  // _ADR_PREL_PG_HI21
  return type >= 544 && type <= 559 ? Addressing::kExecutableTls : Addressing::kFree;  // _TLSLE
}

}  // namespace

Linkable linkable_into(const Elf& object) {
  constexpr std::uint64_t kRela = 4, kAllocated = 2, kEntrySize = 24;
  // One compiler flag covers a whole object, so its first relocations speak for the rest.
  std::uint64_t budget = 1024 * kEntrySize;
  const std::string architecture = object.architecture();
  const bool is_x86 = architecture == "x86_64";
  Linkable verdict = Linkable::kSharedLibrary;
  if (!is_x86 && architecture != "aarch64") return verdict;
  const auto sections = object.sections();
  std::string symbols;
  for (const auto& section : sections) {
    if (section.type != kRela || section.info >= sections.size() ||
        section.link >= sections.size() || (sections[section.info].flags & kAllocated) == 0) {
      continue;
    }
    const auto& symbol_table = sections[section.link];
    const auto is_preemptible = [&](std::uint64_t index) {
      if (index < symbol_table.info) return false;
      if (symbols.empty()) symbols = object.read(symbol_table.extent);
      return (object.number(symbols, index * kEntrySize + 5, 1) & 3U) == 0;
    };
    const std::string entries =
        object.read({section.extent.offset, std::min(section.extent.size, budget)});
    for (std::uint64_t at = 0; at + kEntrySize <= entries.size(); at += kEntrySize) {
      const Addressing addressing = addressing_of(is_x86, object.number(entries, at + 8, 4));
      if (addressing == Addressing::kAbsolute) return Linkable::kFixedExecutable;
      if (addressing == Addressing::kExecutableTls ||
          (addressing == Addressing::kNearSymbol &&
           is_preemptible(object.number(entries, at + 12, 4)))) {
        verdict = Linkable::kPie;
      }
    }
    budget -= entries.size();
    if (budget == 0) break;
  }
  return verdict;
}

}  // namespace clusterdetect
