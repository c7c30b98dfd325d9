#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/outcome.h"
#include "core/search/toolchain.h"

namespace clusterdetect {

enum class EntryType { kBool, kPath, kFilePath, kString };
// As set(CACHE) spells it.
std::string word_for(EntryType type);
EntryType type_for(Role role);

struct CacheEntry {
  std::string name;
  std::string value;
  EntryType type = EntryType::kString;
  std::string cause;
  const Package* package = nullptr;  // null for a switch
};

// All that detection decided. Renderers only print it.
struct Report {
  Toolchain toolchain;
  std::string profile;
  std::string conda_prefix;
  std::string virtualenv;
  Strings verbs_devices;
  std::vector<Outcome> outcomes;
  std::vector<CacheEntry> entries;
  Strings runtime_dirs;
  std::string switches_summary;  // one line; empty if no switch was decided

  Strings notes;
  Strings warnings;
  Strings unmet;       // requirements that failed: exit 1
  Strings bad_inputs;  // pins that cannot work: exit 2

  // Null if the package was not asked for.
  [[nodiscard]] const Outcome* outcome(std::string_view key) const;
  // Null unless the package was found.
  [[nodiscard]] const Install* chosen(std::string_view key) const;
  [[nodiscard]] Strings errors() const;
  [[nodiscard]] bool failed() const { return !unmet.empty() || !bad_inputs.empty(); }
};

}  // namespace clusterdetect
