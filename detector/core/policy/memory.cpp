#include "core/policy/memory.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/policy/detect.h"

namespace clusterdetect {
namespace {

// "1|key=value|key=value", percent-encoded. A key is an environment variable, or the mark and a
// package, whose value is the chosen prefix. Other keys are ignored.
constexpr std::string_view kFormat = "1";
constexpr char kPrefixMark = '^';

// Lists that a module adds to, and that another shell has too, only shorter.
bool is_module_list(const std::string& name) {
  return contains(
      " PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH PKG_CONFIG_PATH "
      "PYTHONPATH ",
      " " + name + " ");
}

// Where the environment led to the chosen copy. A module may only hold links to the system's.
std::string entrance_of(const Outcome& outcome) {
  for (const auto& attempt :
       is_system_prefix(outcome.chosen->prefix) ? outcome.attempts : std::vector<Attempt>{}) {
    for (const auto& install : attempt.installs) {
      if (outcome.is_chosen(install)) return attempt.place.prefix;
    }
  }
  return outcome.chosen->prefix;
}

}  // namespace

Memory::Memory(Host& host, const Variables& variables, Occasion occasion)
    : host_(host), occasion_(occasion) {
  const Inputs inputs(host, variables);
  const Strings fields = split(inputs.variable("ClusterDetect__MEMORY"), "|");
  for (std::size_t i = 1; i < fields.size() && fields[0] == kFormat; ++i) {
    const auto equals = fields[i].find('=');
    stored_[fields[i].substr(0, equals)] = percent_decode(fields[i].substr(equals + 1));
  }
  note_left_environments();
  for (const auto& name : environment_names()) {
    // CMake remembers this one itself, since with it OFF there is no probe.
    if (name == "USE_DISTRIBUTED") continue;
    const std::string now = today(name);
    const std::string old = before(name);
    std::string value = now;
    if (now != old && (is_module_list(name) || now.empty())) {
      value = restore_lost_entries(name, old, now);
      if (value != now) restored_.push_back(name);
    } else if (now != old && !stored_.empty()) {
      changes_.push_back(name + (old.empty() ? " is now " : " changed from " + old + " to ") + now);
    }
    if (!value.empty()) environment_[name] = value;
  }
  if (!restored_.empty() && occasion != Occasion::kLaterQuestion) forget_what_has_rivals(variables);
  if (auto told = inputs.variable("ClusterDetect__ENV_USE_DISTRIBUTED"); !told.empty()) {
    environment_["USE_DISTRIBUTED"] = std::move(told);
  }
}

std::string Memory::today(const std::string& name) const {
  return std::string(trim(host_.env(name).value_or("")));
}

std::string Memory::before(const std::string& name) const {
  const auto found = stored_.find(name);
  return found == stored_.end() ? "" : found->second;
}

// An environment that has newly been activated replaces each earlier one that is no longer active.
void Memory::note_left_environments() {
  Strings active;
  Strings earlier;
  for (const char* name : {"CONDA_PREFIX", "VIRTUAL_ENV"}) {
    add_once(active, tidy_path(today(name)));
    add_once(earlier, tidy_path(before(name)));
  }
  const auto is_new = [&earlier](const std::string& prefix) { return !has(earlier, prefix); };
  if (std::none_of(active.begin(), active.end(), is_new)) return;
  for (const auto& prefix : earlier) {
    if (!has(active, prefix)) left_.push_back(prefix);
  }
}

// A remembered setting stands only while today's environment leads to no other copy of the package
// that it supplied. The system's copy is always there, and so is no rival. When the build tool
// started CMake, a copy that the last configure passed over is no rival either.
void Memory::forget_what_has_rivals(const Variables& variables) {
  const Inputs present(host_, variables);
  const Toolchain toolchain = read_toolchain(present);
  Finder finder(present, toolchain, Depth::kFirstUsable);
  for (const auto& package : all_packages()) {
    if (stored_.count(kPrefixMark + package.name) == 0) continue;
    const Outcome& outcome = finder.find(package);
    const auto& rival = outcome.chosen;
    if (!rival ||
        (rival->tier > Tier::kPrefixPath &&
         (rival->tier == Tier::kSystem || is_system_prefix(entrance_of(outcome)))) ||
        (occasion_ == Occasion::kRegeneration && was_in_sight(entrance_of(outcome)))) {
      continue;
    }
    for (;;) {
      const Inputs remembered(host_, variables, environment_);
      const auto kept = Finder(remembered, toolchain, Depth::kFirstUsable).find(package).chosen;
      const auto cause = std::find(restored_.begin(), restored_.end(), kept ? kept->origin : "");
      if (cause == restored_.end() || kept->library == rival->library) break;
      changes_.push_back(*cause + " no longer leads to " + kept->prefix);
      environment_.erase(*cause);
      if (!today(*cause).empty()) environment_[*cause] = today(*cause);
      restored_.erase(cause);
    }
  }
}

bool Memory::was_in_sight(const std::string& prefix) const {
  for (const auto& [name, value] : stored_) {
    for (const auto& entry : split(value, ":")) {
      if (is_within(entry, prefix) ||
          (is_within(prefix, tidy_path(entry)) && !is_system_prefix(prefix_of(entry))))
        return true;
    }
  }
  return false;
}

Strings Memory::kept_names() const {
  Strings names = restored_;
  names.erase(std::remove_if(names.begin(), names.end(), is_module_list), names.end());
  return names;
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
    // The remembered entry returns to its old position, but after any entry that was since put
    // before the system's.
    auto at = std::find_first_of(entries.begin(), entries.end(), lost + 1, old.end());
    for (auto later = at; later != entries.end() && !is_system_prefix(prefix_of(*later)); ++later) {
      if (is_new(*later)) at = later + 1;
    }
    entries.insert(at, *lost);
  }
  return entries.size() == count ? now : join(entries, ":");
}

std::string Memory::store(const Report& report) const {
  // What the project itself exports during the configure is not the user's environment.
  Variables fields = occasion_ == Occasion::kLaterQuestion ? stored_ : environment_;
  for (const auto& field : stored_) {
    if (field.first[0] == kPrefixMark) fields.insert(field);
  }
  for (const auto& outcome : report.outcomes) {
    fields.erase(kPrefixMark + outcome.package->name);
    if (outcome.chosen) fields[kPrefixMark + outcome.package->name] = entrance_of(outcome);
    for (const auto& pin : outcome.dropped_pins) {
      if (pin.from_environment) fields.erase(pin.name);
    }
  }
  std::string text(kFormat);
  for (const auto& [key, value] : fields)
    text += "|" + key + "=" + percent_encode(value, "|;[]\"'\\$@ \t\n");
  return text;
}

}  // namespace clusterdetect
