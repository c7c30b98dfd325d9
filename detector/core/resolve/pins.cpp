#include "core/resolve/pins.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/resolve/locate.h"

namespace clusterdetect {
namespace {

// The include directory that a path means: itself, a prefix, the header, or the header's folder.
std::string meant_include_dir(Finder& finder, const Package& package, const std::string& path) {
  Strings candidates = {path, join_path(path, "include")};
  std::string above = path;
  for (std::size_t depth = path_parts(package.header).size(); depth > 0; --depth) {
    above = parent_of(above);
    if (is_within(join_path(above, package.header), path)) candidates.push_back(above);
  }
  for (const auto& candidate : candidates) {
    if (finder.host().stat(join_path(candidate, package.header)).kind != FileKind::kAbsent)
      return candidate;
  }
  return {};
}

// The first library of a list is the package's own, unless another has its name.
std::string main_path(const Pin& pin, const Package& package) {
  for (const auto& path : pin.paths) {
    if (starts_with(name_of(path), "lib" + package.libraries[0] + ".")) return path;
  }
  return pin.paths[0];
}

// Works out the two halves that the pins name, and completes one from the other.
class PinnedInstall {
 public:
  PinnedInstall(Finder& finder, const Package& package, Pins& pins)
      : finder_(finder), host_(finder.host()), package_(package), pins_(pins) {
    result_.tier = Tier::kPin;
  }

  void take(const Pin& pin) {
    if (pin.paths.empty() || !result_.usable()) return;
    add_once(pins_.used, pin.given.name);
    const std::string path = pin.role == Role::kInclude ? pin.paths[0] : main_path(pin, package_);
    if (result_.origin.empty()) {
      result_.origin = pin.given.name;
      result_.prefix = place_at(host_, path, "", Tier::kPin).prefix;
    }
    if (host_.stat(path).kind == FileKind::kAbsent) {
      result_.refuse(Reason::kNotFound, path + " does not exist");
    } else if (pin.role == Role::kInclude) {
      take_include(pin);
    } else if (host_.is_directory(path) || is_component(pin, path)) {
      library_place_ =
          place_at(host_, host_.is_directory(path) ? path : parent_of(path), "", Tier::kPin);
    } else if (!library_.empty() && !host_.same_file(library_, path)) {
      result_.refuse(Reason::kConflictingPins,
                     library_ + " and " + path + " are different libraries");
    } else {
      library_ = path;
      library_place_ = place_at(host_, parent_of(path), "", Tier::kPin);
    }
  }

  [[nodiscard]] bool lacks(Role role) const {
    return role == Role::kInclude ? include_dir_.empty() : library_place_.prefix.empty();
  }

  std::vector<Install> installs() {
    if (result_.origin.empty()) return {};
    if (!result_.usable()) return {result_};
    Place place = library_place_;
    if (place.prefix.empty()) place = place_of_headers();
    place.origin = result_.origin;
    place.tier = Tier::kPin;
    auto found = complete(place);
    // In a source tree, the libraries are two levels below the headers' prefix.
    for (int up = 0; up < 2 && !found.empty() && found[0].include_dir.empty() &&
                     !package_.search_hints.build_dirs.empty() && contains(place.prefix, "build");
         ++up) {
      place.prefix = parent_of(place.prefix);
      if (auto wider = complete(place); !wider.empty() && !wider[0].include_dir.empty())
        found = wider;
    }
    if (found.empty()) {
      result_.refuse(Reason::kNotFound, place.prefix + " has no " + package_.header +
                                            " and no lib" + package_.libraries[0]);
      return {result_};
    }
    return found;
  }

 private:
  [[nodiscard]] bool is_component(const Pin& pin, const std::string& path) const {
    const auto names_it = [&](const EntryName& entry) {
      return entry.role == Role::kComponent &&
             starts_with(name_of(path), "lib" + package_.libraries[0] + "_" + entry.component);
    };
    return pin.role != Role::kLibrary ||
           std::any_of(package_.entries.begin(), package_.entries.end(), names_it);
  }

  void take_include(const Pin& pin) {
    std::string directory;
    for (const auto& path : pin.paths) {
      if (directory.empty()) directory = meant_include_dir(finder_, package_, path);
    }
    if (directory.empty()) {
      result_.refuse(Reason::kNotFound, pin.paths[0] + " has no " + package_.header);
    } else if (!include_dir_.empty() && !host_.same_file(include_dir_, directory)) {
      result_.refuse(Reason::kConflictingPins,
                     include_dir_ + " and " + directory + " hold different headers");
    } else {
      include_dir_ = directory;
    }
  }

  // NCCL_INCLUDE_DIR has its customary partner NCCL_LIB_DIR.
  [[nodiscard]] Place place_of_headers() const {
    const Inputs& inputs = finder_.inputs();
    const SearchHints& search_hints = package_.search_hints;
    for (std::size_t i = 0; i < search_hints.library_hints.size(); ++i) {
      const std::string libraries = inputs.path(inputs.value(search_hints.library_hints[i]));
      if (has(pins_.used, search_hints.include_hints[i]) && !libraries.empty()) {
        return place_at(host_, libraries, "", Tier::kPin);
      }
    }
    return place_at(host_, include_dir_, "", Tier::kPin);
  }

  [[nodiscard]] std::vector<Install> complete(Place place) const {
    if (!include_dir_.empty()) place.include_dirs = {include_dir_};
    if (library_.empty()) return locate_in_place(finder_, package_, place);
    // The file may have any name, so only the header is looked for.
    Install install = install_at(place);
    install.library = library_;
    const auto beside = locate_in_place(finder_, package_, place);
    if (!beside.empty()) install.include_dir = beside[0].include_dir;
    if (install.include_dir.empty()) {
      install.refuse(Reason::kRuntimeOnly,
                     place.prefix + " has " + name_of(library_) + " but no " + package_.header);
    }
    return {install};
  }

  Finder& finder_;
  Host& host_;
  const Package& package_;
  Pins& pins_;
  Install result_;
  std::string include_dir_;
  std::string library_;
  Place library_place_;
};

}  // namespace

Owner Pins::owner() const {
  Owner strongest = Owner::kInherited;
  for (const auto& pin : all) {
    if (has(used, pin.given.name)) strongest = std::min(strongest, pin.given.owner);
  }
  return strongest;
}

bool is_selected_now(const Inputs& inputs, const Package& package) {
  Strings selectors = {package.name + "_ROOT", upper(package.name) + "_ROOT"};
  append(selectors, package.search_hints.root_hints);
  append(selectors, package.selectors);
  const Strings typed = split(inputs.variable("ClusterDetect__TYPED"), ";");
  return std::any_of(selectors.begin(), selectors.end(), [&](const std::string& name) {
    return has(typed, name) && !inputs.variable(name).empty();
  });
}

Pins read_pins(Finder& finder, const Package& package, const std::vector<Setting>& ignored) {
  const Inputs& inputs = finder.inputs();
  Pins pins;
  for (const auto& given : ignored) pins.ignored.push_back(given.name);
  for (const auto& entry : package.entries) {
    auto given = inputs.given(entry.name);
    if (!given || has(pins.ignored, entry.name)) continue;
    if (given->from_environment && finder.options(package).doubts_environment)
      given->owner = Owner::kInherited;
    Pin pin = {*given, entry.role, entry.component, {}};
    for (const auto& item : inputs.paths(given->value, ";")) {
      const bool was_bare =
          !contains(given->value, "/") || !contains(given->value, "/" + name_of(item));
      const bool is_name = was_bare && finder.host().stat(item).kind == FileKind::kAbsent;
      if (!is_name || entry.role == Role::kInclude) pin.paths.push_back(item);
    }
    pins.all.push_back(std::move(pin));
  }
  std::stable_partition(pins.all.begin(), pins.all.end(),
                        [](const Pin& pin) { return !pin.given.from_environment; });
  // An inherited cache entry gives way to any pin of the user's or the project's.
  const auto is_inherited = [](const Pin& pin) {
    return pin.given.owner == Owner::kInherited && !pin.given.from_environment;
  };
  if (is_selected_now(inputs, package) ||
      std::any_of(pins.all.begin(), pins.all.end(),
                  [](const Pin& pin) { return pin.given.owner == Owner::kUser; })) {
    for (const auto& pin : pins.all) {
      if (is_inherited(pin)) pins.displaced.push_back(pin.given);
    }
    pins.all.erase(std::remove_if(pins.all.begin(), pins.all.end(), is_inherited), pins.all.end());
  }
  return pins;
}

std::vector<Install> locate_pinned(Finder& finder, const Package& package, Pins& pins) {
  PinnedInstall pinned(finder, package, pins);
  for (const auto& pin : pins.all) {
    if (!pin.given.from_environment) pinned.take(pin);
  }
  auto installs = pinned.installs();
  const bool has_variables = !installs.empty();
  if (has_variables && installs[0].refusal.reason != Reason::kRuntimeOnly &&
      installs[0].refusal.reason != Reason::kNoLibrary) {
    return installs;
  }
  // The environment may only supply the half that the variables' install lacks.
  for (const auto& pin : pins.all) {
    if (pin.given.from_environment && (!has_variables || pinned.lacks(pin.role))) pinned.take(pin);
  }
  return pinned.installs();
}

std::string entry_value(const Install& install, const EntryName& entry) {
  if (const auto special = install.more_entries.find(entry.name);
      special != install.more_entries.end()) {
    return special->second;
  }
  if (entry.role == Role::kInclude) return install.include_last ? "" : install.include_dir;
  if (entry.role == Role::kLibrary) return install.library;
  for (const auto& component : install.components) {
    if (component.name == entry.component) return component.library;
  }
  const auto program = install.programs.find(entry.role);
  return program == install.programs.end() ? "" : program->second;
}

void settle_pins(Finder& finder, const Pins& pins, Outcome& outcome) {
  Install& chosen = *outcome.chosen;
  for (const auto& pin : pins.all) {
    // A launcher need not belong to the install: srun belongs to none.
    const std::string launcher =
        pin.role == Role::kLauncher ? finder.inputs().program(pin.given.value) : "";
    if (!launcher.empty()) chosen.programs[pin.role] = launcher;
    const std::string meant = entry_value(chosen, {pin.given.name, pin.role, pin.component});
    const auto is_meant = [&](const std::string& typed) {
      return has(split(meant, ";"), tidy_path(typed));
    };
    const Strings typed = split(pin.given.value, ";");
    if (meant.empty()) continue;
    if (std::any_of(typed.begin(), typed.end(), is_meant)) {
      if (typed.size() > 1) chosen.more_entries[pin.given.name] = join(typed, ";");
      continue;
    }
    const bool is_overruled =
        pin.given.from_environment && outcome.pinned_by && !has(pins.used, pin.given.name);
    // Some projects keep a component's library in the entry for the main one.
    const auto is_typed = [&](const Component& component) {
      return has(pin.paths, component.library);
    };
    if (std::any_of(chosen.components.begin(), chosen.components.end(), is_typed)) continue;
    if (!is_overruled && pin.paths.size() == 1 && starts_with(typed[0], "/") &&
        finder.host().same_file(pin.paths[0], meant))
      continue;
    chosen.notes.push_back(pin.given.describe() + (is_overruled ? " gives way to " + chosen.origin
                                                                : " is taken as " + meant));
    if (!is_overruled) outcome.corrected_pins.push_back(pin.given.name);
  }
}

Refusal blame_pins(const Pins& pins, Refusal refusal) {
  if (pins.owner() == Owner::kProject) {
    refusal.detail = "the project already uses " + pins.used[0] + ", and " + refusal.detail;
    return refusal;
  }
  Strings settings;
  Strings undo;
  for (const auto& pin : pins.all) {
    if (!has(pins.used, pin.given.name)) continue;
    settings.push_back(pin.given.describe());
    undo.push_back((pin.given.from_environment ? "unset " : "cmake -U ") + pin.given.name);
  }
  refusal.detail = join(settings, " with ") + " cannot work: " + refusal.detail;
  refusal.fix = "correct it, or leave it to detection (" + join(undo, "; ") + ")";
  return refusal;
}

}  // namespace clusterdetect
