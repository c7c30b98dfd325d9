#include "core/policy/memory.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/policy/detect.h"

namespace clusterdetect {
namespace {

// "1|key=value|key=value", percent-encoded. A key is an environment variable, or a mark and a
// package.
constexpr std::string_view kFormat = "1";
constexpr char kLibraryMark = '+';
constexpr char kPrefixMark = '^';

// Lists that a module adds to, and that another shell has too, only shorter.
bool is_module_list(const std::string& name) {
  return contains(
      " PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH PKG_CONFIG_PATH "
      "PYTHONPATH ",
      " " + name + " ");
}

std::string chosen_library(const Outcome& outcome) {
  return outcome.chosen ? outcome.chosen->library : "";
}

}  // namespace

Memory::Memory(Host& host, const Variables& variables) {
  const Inputs inputs(host, variables);
  const Strings fields = split(inputs.variable("ClusterDetect__MEMORY"), "|");
  for (std::size_t i = 1; i < fields.size() && fields[0] == kFormat; ++i) {
    const auto equals = fields[i].find('=');
    stored_[fields[i].substr(0, equals)] = percent_decode(fields[i].substr(equals + 1));
  }
  const auto today = [&host](const std::string& name) {
    return std::string(trim(host.env(name).value_or("")));
  };
  const auto before = [this](const std::string& name) {
    const auto found = stored_.find(name);
    return found == stored_.end() ? "" : found->second;
  };
  for (const char* name : {"CONDA_PREFIX", "VIRTUAL_ENV"}) {
    if (!today(name).empty() && tidy_path(today(name)) != tidy_path(before(name)))
      add_once(left_, tidy_path(before(name)));
  }
  for (const auto& name : environment_names()) {
    // CMake remembers this one itself, since with it OFF there is no probe.
    if (name == "USE_DISTRIBUTED") continue;
    const std::string now = today(name);
    const std::string old = before(name);
    std::string value = now;
    if (now != old && (is_module_list(name) || now.empty())) {
      value = restore_lost_entries(name, old, now);
      if (value != now && !is_module_list(name)) kept_.push_back(name);
    } else if (now != old && !stored_.empty()) {
      changes_.push_back(name + (old.empty() ? " is now " : " changed from " + old + " to ") + now);
    }
    if (!value.empty()) environment_[name] = value;
  }
  if (auto told = inputs.variable("ClusterDetect__ENV_USE_DISTRIBUTED"); !told.empty()) {
    environment_["USE_DISTRIBUTED"] = std::move(told);
  }
}

bool Memory::was_left(const std::string& path) const {
  return std::any_of(left_.begin(), left_.end(),
                     [&path](const std::string& prefix) { return is_within(path, prefix); });
}

std::string Memory::restore_lost_entries(const std::string& name, const std::string& before,
                                         const std::string& now) const {
  Strings old = split(before, ":");
  const auto left = std::remove_if(old.begin(), old.end(),
                                   [this](const std::string& entry) { return was_left(entry); });
  if (now.empty() && left == old.end()) return before;
  old.erase(left, old.end());
  if (now.empty()) return join(old, ":");

  Strings entries = split(now, ":");
  const std::set<std::string> old_entries(old.begin(), old.end());
  const auto is_new = [&old_entries](const std::string& entry) {
    return old_entries.count(entry) == 0;
  };
  // Every shell has its own PATH. Any other list with a new entry was changed on purpose.
  if (name != "PATH" && std::any_of(entries.begin(), entries.end(), is_new)) return now;
  const auto served_a_package = [this](const std::string& entry) {
    return std::any_of(stored_.begin(), stored_.end(), [&entry](const auto& field) {
      return field.first[0] == kPrefixMark && !is_system_prefix(field.second) &&
             is_within(tidy_path(entry), field.second);
    });
  };
  const std::size_t count = entries.size();
  for (auto lost = old.end(); lost != old.begin();) {
    if (!served_a_package(*--lost) || has(entries, *lost)) continue;
    // It goes where it was, but behind what has since been put in front of the system's entries.
    auto at = std::find_first_of(entries.begin(), entries.end(), lost + 1, old.end());
    for (auto later = at; later != entries.end() && !is_system_prefix(prefix_of(*later)); ++later) {
      if (is_new(*later)) at = later + 1;
    }
    entries.insert(at, *lost);
  }
  return entries.size() == count ? now : join(entries, ":");
}

bool Memory::chose_otherwise(const Outcome& outcome) const {
  const auto last = stored_.find(kLibraryMark + outcome.package->name);
  return last != stored_.end() && last->second != chosen_library(outcome);
}

bool Memory::chose_the_same(const Outcome& outcome) const {
  return stored_.count(kLibraryMark + outcome.package->name) > 0 && !chose_otherwise(outcome);
}

std::string Memory::store(const Report& report) const {
  Variables fields = environment_;
  for (const auto& outcome : report.outcomes) {
    fields[kLibraryMark + outcome.package->name] = chosen_library(outcome);
    if (outcome.chosen) fields[kPrefixMark + outcome.package->name] = outcome.chosen->prefix;
  }
  std::string text(kFormat);
  for (const auto& [key, value] : fields)
    text += "|" + key + "=" + percent_encode(value, "|;[]\"'\\$@ \t\n");
  return text;
}

}  // namespace clusterdetect
