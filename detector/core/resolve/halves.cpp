#include "core/resolve/halves.h"

#include "core/base/path.h"

namespace clusterdetect {
namespace {

bool are_named_together(const Install& headers, const Install& libraries) {
  if (headers.tier != libraries.tier || is_system_prefix(headers.prefix) ||
      is_system_prefix(libraries.prefix))
    return false;
  if (headers.tier == Tier::kModule) {
    return has({"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}, headers.origin) &&
           libraries.origin == "LIBRARY_PATH";
  }
  return headers.tier <= Tier::kPrefixPath &&
         (headers.origin == libraries.origin ||
          (headers.origin == "CMAKE_INCLUDE_PATH" && libraries.origin == "CMAKE_LIBRARY_PATH"));
}

}  // namespace

std::optional<Install> join_halves(const Outcome& outcome) {
  const auto& latest = outcome.attempts.back().installs;
  if (latest.empty()) return {};
  for (const Install* earlier : outcome.candidates()) {
    for (const auto& [headers, libraries] :
         {std::pair{earlier, &latest.back()}, {&latest.back(), earlier}}) {
      // Without the name that -l finds, it is a run-time package of some other install.
      if (headers->refusal.reason != Reason::kNoLibrary ||
          libraries->refusal.reason != Reason::kRuntimeOnly ||
          contains(name_of(libraries->library), ".so.") ||
          !are_named_together(*headers, *libraries))
        continue;
      Install joined = *libraries;
      joined.refusal = {};
      joined.is_split = true;
      joined.include_dir = headers->include_dir;
      joined.notes.push_back("its headers are in " + joined.include_dir + " (" + headers->origin +
                             ")");
      return joined;
    }
  }
  return {};
}

}  // namespace clusterdetect
