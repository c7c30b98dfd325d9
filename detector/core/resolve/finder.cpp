#include "core/resolve/finder.h"

#include <utility>

#include "core/base/path.h"
#include "core/resolve/advice.h"
#include "core/resolve/halves.h"
#include "core/resolve/headers.h"
#include "core/resolve/link_model.h"
#include "core/resolve/locate.h"
#include "core/resolve/needs.h"
#include "core/resolve/parts.h"
#include "core/resolve/pins.h"
#include "core/resolve/soundness.h"
#include "core/resolve/toolkit_choice.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

// Two names of one copy give the same key.
std::string identity_of(Host& host, const Package& package, const Install& install) {
  const auto of = [&host](const std::string& path) {
    const std::string identity = host.stat(path).identity;
    return identity.empty() ? path : identity;
  };
  const bool is_nowhere = install.include_dir.empty() && install.library.empty();
  return (install.include_dir.empty() ? "" : of(join_path(install.include_dir, package.header))) +
         " " + of(install.library) + (is_nowhere ? install.prefix : "") + " " +
         word_for(install.refusal.reason);
}

// Half an install says less about what is wrong than a whole one that failed.
Refusal most_telling_refusal(Host& host, const Outcome& outcome) {
  const auto rank = [](const Install& install) {
    const bool is_partial = is_one_of(
        install.refusal.reason,
        {Reason::kRuntimeOnly, Reason::kNoLibrary, Reason::kOutsideSysroot, Reason::kDanglingLink});
    const bool is_closed = install.refusal.reason == Reason::kUnreadable && install.library.empty();
    const bool was_named = install.tier <= Tier::kHint || install.ends_search;
    return (was_named ? 0 : 3) + (is_closed ? 2 : is_partial ? 1 : 0);
  };
  const Install* best = nullptr;
  for (const Install* install : outcome.candidates()) {
    if (best == nullptr || rank(*install) < rank(*best)) best = install;
  }
  if (best != nullptr) return best->refusal;
  Strings searched;
  for (const auto& attempt : outcome.attempts) {
    const Place& place = attempt.place;
    if (attempt.exists && !place.outside_sysroot && searched.size() < 100 &&
        (place.tier != Tier::kModule || host.is_directory(join_path(place.prefix, "include")))) {
      add_once(searched, place.prefix);
    }
  }
  constexpr std::size_t kShown = 8;
  if (searched.size() > kShown) {
    searched.erase(searched.begin() + kShown - 2, searched.end() - 1);
    searched.insert(searched.end() - 1, "...");
  }
  return {Reason::kNotFound,
          "no " + outcome.package->header +
              (searched.empty() ? ": there is nowhere to look" : " in " + join(searched, ", ")),
          ""};
}

// Pins that failed give way to a search unless the user or the project set them. So does a result
// of the project's whose file is gone, unless the project may be about to build it.
bool can_be_dropped(const Inputs& inputs, const Outcome& outcome) {
  const Install& pinned = *outcome.candidates()[0];
  if (outcome.pinned_by == Owner::kInherited)
    return pinned.refusal.reason != Reason::kOpaqueWrapper;
  return outcome.pinned_by == Owner::kProject && pinned.refusal.reason == Reason::kNotFound &&
         !is_within(pinned.prefix, inputs.variable("CMAKE_BINARY_DIR")) &&
         !is_within(pinned.prefix, inputs.variable("CMAKE_SOURCE_DIR"));
}

// The user named a place that has no usable copy.
void warn_of_failed_hint(const Attempt& attempt, Outcome& outcome) {
  const Place& place = attempt.place;
  std::string why = attempt.exists ? "it has no " + outcome.package->header : "it does not exist";
  if (!attempt.installs.empty()) why = attempt.installs.back().refusal.detail;
  add_once(outcome.warnings, place.origin + " names " + place.prefix + ", which gives no usable " +
                                 outcome.package->name + ": " + why);
}

// A copy that the shell offers, as a loaded module does, and that is whole but cannot be used.
const Install* refused_on_path(const Outcome& outcome) {
  for (const Install* other : outcome.candidates()) {
    if (outcome.package->search_hints.path_comes_first && other->tier == Tier::kModule &&
        !is_system_prefix(other->prefix) && !other->library.empty() &&
        !other->include_dir.empty() && !other->usable() &&
        other->refusal.reason != Reason::kWrongArchitecture)
      return other;
  }
  return nullptr;
}

// That copy's launcher is still the one on PATH, and cannot start another vendor's programs.
void refuse_other_vendor(const Outcome& outcome, Install& install) {
  const Install* offered = install.usable() ? refused_on_path(outcome) : nullptr;
  if (offered == nullptr || offered->vendor.empty() || offered->vendor == install.vendor ||
      !is_one_of(offered->refusal.reason,
                 {Reason::kMissingDependency, Reason::kAbiMismatch, Reason::kVersionMismatch}))
    return;
  install.refuse(Reason::kConflictingPins, install.prefix + " has " + install.vendor +
                                               ", but PATH leads to " + offered->vendor + " in " +
                                               offered->prefix);
}

void explain_choice(const Outcome& outcome, const Attempt& attempt, Install& chosen) {
  if (const Install* offered = refused_on_path(outcome)) {
    chosen.warnings.push_back("PATH leads to " + offered->prefix + ", but " + chosen.library +
                              " is used, because " + offered->refusal.detail);
  }
  for (const auto& other : attempt.installs) {
    if (!other.usable() && other.include_dir == chosen.include_dir &&
        parent_of(other.library) == parent_of(chosen.library) &&
        other.refusal.reason != Reason::kWrongLinkage) {
      chosen.warnings.push_back("using " + chosen.library + ", because " + other.refusal.detail);
    }
  }
}

}  // namespace

std::vector<const Install*> Outcome::candidates() const {
  std::vector<const Install*> all;
  for (const auto& attempt : attempts) {
    for (const auto& install : attempt.installs) all.push_back(&install);
  }
  return all;
}

bool Outcome::is_chosen(const Install& install) const {
  return chosen && install.usable() && install.library == chosen->library &&
         install.include_dir == chosen->include_dir;
}

Finder::Finder(const Inputs& inputs, const Toolchain& toolchain, Depth depth)
    : inputs_(inputs),
      toolchain_(toolchain),
      depth_(depth),
      search_(inputs, toolchain),
      loader_(inputs.host(), {toolchain.architecture, inputs.environment("LD_PRELOAD"),
                              inputs.environment("LD_LIBRARY_PATH"), ""}),
      target_loader_(inputs.host(), {toolchain.architecture, "", "", toolchain.sysroot}),
      binder_(inputs.host(), loader_),
      runtime_(toolchain, loader_) {}

const CudaToolkit& Finder::cuda() {
  if (cuda_) return *cuda_;
  const std::vector<CudaToolkit> toolkits = toolkits_in_order(*this);
  cuda_ = toolkits.empty() ? CudaToolkit{} : toolkits[0];
  // Examining a toolkit takes time, so only a project that asks for it passes over a broken one.
  const Package& package = package_named("CUDA", "");
  if (const Install* chosen =
          is_asked_for(package) && find(package).chosen ? &*find(package).chosen : nullptr) {
    for (const auto& toolkit : toolkits) {
      if (toolkit.root == chosen->prefix) cuda_ = toolkit;
    }
    cuda_->is_chosen = true;
  }
  if (const Strings told = split(inputs_.variable("CMAKE_CUDA_COMPILER_VERSION"), ".");
      told.size() > 1) {
    cuda_->version = told[0] + "." + told[1];
    cuda_->origin = "CMAKE_CUDA_COMPILER";
    cuda_->is_chosen = true;
  }
  return *cuda_;
}

const std::optional<InstalledTorch>& Finder::torch() {
  if (!std::exchange(has_looked_for_torch_, true))
    torch_ = torch_in_use(inputs_, search_.environments());
  return torch_;
}

Install Finder::examine_copy(const Package& package, const std::string& include_dir,
                             const std::string& library) {
  Pins pins;
  for (const auto& [role, path] :
       {std::pair{Role::kInclude, include_dir}, {Role::kLibrary, library}}) {
    if (!path.empty()) pins.all.push_back({{"the project", path}, role, {}, {path}});
  }
  std::vector<Install> installs = locate_pinned(*this, package, pins);
  for (auto& install : installs) {
    examine(package, {}, install);
    if (install.usable()) return install;
  }
  return installs.at(0);
}

void Finder::examine(const Package& package, const Requirement& preferred, Install& install) {
  if (!install.is_in_compiler) {
    if (install.usable()) check_soundness(*this, package, install);
    if (install.usable() && package.inspect != nullptr) package.inspect(*this, package, install);
    if (install.usable() && package.inspect == nullptr)
      read_described_version(host(), package, install);
    if (install.usable()) add_further_libraries(*this, package, install);
    if (install.usable()) add_required_packages(*this, package, install);
    if (install.usable()) check_headers(*this, package, install);
    if (install.usable() && install.is_static) check_position(*this, install);
    if (install.usable() && install.is_static) add_static_needs(*this, package, install);
    if (install.usable()) check_link(*this, package.symbols, install);
    if (install.usable()) add_components(*this, package, options(package).required, install);
    if (install.usable()) add_components(*this, package, options(package).preferred, install);
  }
  if (install.usable()) check_requirement(host(), package, options(package).required, install);
  if (install.usable()) check_requirement(host(), package, preferred, install);
  if (install.usable() && options(package).prefers_static && !install.is_static) {
    install.notes.emplace_back("there is no usable static library, so the shared one is used");
  }
}

// NOLINTNEXTLINE(misc-no-recursion): each round drops at least one pin
Outcome Finder::search_for(const Package& package, const Requirement& preferred,
                           std::vector<Setting> dropped_pins) {
  Outcome outcome;
  outcome.package = &package;
  std::map<std::string, bool> met;  // whether each copy was usable
  bool ended = false;
  const auto try_place = [&](const Place& place, std::vector<Install> installs) {
    Attempt attempt = {place, host().stat(place.prefix).kind != FileKind::kAbsent, false, {}};
    const bool is_failed_hint = place.tier == Tier::kHint && !outcome.chosen;
    const bool found_nothing = installs.empty();
    std::string served;
    for (auto& install : installs) {
      // Once a header has its library, the other libraries beside it are of no interest.
      if (!served.empty() && install.include_dir == served) continue;
      const auto [copy, is_new] = met.emplace(identity_of(host(), package, install), false);
      if (copy->second) served = install.include_dir;
      if (!is_new) continue;
      if (!outcome.chosen || depth_ == Depth::kEveryCopy) examine(package, preferred, install);
      if (!outcome.chosen) refuse_other_vendor(outcome, install);
      copy->second = install.usable();
      if (install.usable()) served = install.include_dir;
      if (install.usable() && !outcome.chosen) {
        explain_choice(outcome, attempt, install);
        outcome.chosen = install;
      }
      ended = ended || install.ends_search;
      attempt.installs.push_back(std::move(install));
    }
    attempt.repeats = !found_nothing && attempt.installs.empty();
    // A project's default for a hint is only a guess.
    const auto is_guess = [&] {
      return inputs_.given(place.origin).value_or(Setting{}).owner == Owner::kProject;
    };
    if (is_failed_hint && !outcome.chosen && !attempt.repeats && !is_guess()) {
      warn_of_failed_hint(attempt, outcome);
    }
    outcome.attempts.push_back(std::move(attempt));
  };

  Pins pins = read_pins(*this, package, dropped_pins);
  std::vector<Install> pinned =
      (package.locate_pinned != nullptr ? package.locate_pinned : locate_pinned)(*this, package,
                                                                                 pins);
  if (!pinned.empty()) {
    outcome.pinned_by = pins.owner();
    Place place;
    place.prefix = pinned[0].prefix;
    place.origin = pinned[0].origin;
    place.tier = Tier::kPin;
    try_place(place, std::move(pinned));
    ended = ended || !outcome.chosen;
  }
  if (ended && !outcome.chosen && can_be_dropped(inputs_, outcome)) {
    const std::string why = most_telling_refusal(host(), outcome).detail;
    std::string settings;
    for (const auto& pin : pins.all) {
      if (!has(pins.used, pin.given.name)) continue;
      dropped_pins.push_back(pin.given);
      settings += (settings.empty() ? "" : " with ") + pin.given.describe();
    }
    outcome = search_for(package, preferred, std::move(dropped_pins));
    outcome.notes.push_back(settings + " is passed over: " + why);
    return outcome;
  }
  outcome.dropped_pins = std::move(dropped_pins);
  outcome.dropped_pins.insert(outcome.dropped_pins.end(), pins.displaced.begin(),
                              pins.displaced.end());
  const auto goes_on = [&](Tier tier) {
    if (ended || !outcome.chosen || depth_ == Depth::kEveryCopy) return !ended;
    return package.mentions_rivals && outcome.chosen->tier > Tier::kHint && tier <= Tier::kModule;
  };
  const auto locate = package.locate != nullptr ? package.locate : locate_in_place;
  bool awaits_lead = !package.part_of.empty() || package.lead != nullptr;
  const auto follow_lead = [&] {
    const Install* whole = nullptr;
    if (!package.part_of.empty()) {
      const auto& chosen = find(package_named(package.part_of, "")).chosen;
      whole = chosen ? &*chosen : nullptr;
    }
    const Place beside =
        whole != nullptr ? place_at(host(), parent_of(whole->library), whole->origin, whole->tier)
        : package.lead != nullptr ? package.lead(*this, package)
                                  : Place{};
    if (beside.prefix.empty()) return;
    if (auto found = locate(*this, package, beside); !found.empty())
      try_place(beside, std::move(found));
  };
  const auto visit = [&](const Place& place) {
    // After its own hints, a part is looked for where the whole was found.
    if (place.tier > (package.part_of.empty() ? Tier::kPrefixPath : Tier::kHint) &&
        std::exchange(awaits_lead, false))
      follow_lead();
    if (!goes_on(place.tier)) return false;
    // Only copies on PATH or in an active environment are worth mentioning as alternatives.
    const bool is_rival_only = outcome.chosen && depth_ == Depth::kFirstUsable;
    if (is_rival_only && place.tier == Tier::kModule && place.program_dir.empty()) return true;
    try_place(place, locate(*this, package, place));
    if (auto joined = outcome.chosen ? std::nullopt : join_halves(outcome))
      try_place(place, {*joined});
    return goes_on(place.tier);
  };
  if (goes_on(Tier::kHint) && package.places == nullptr)
    search_.each_place(package.name, package.search_hints, visit);
  for (const auto& place :
       package.places == nullptr ? std::vector<Place>{} : package.places(*this)) {
    if (!visit(place)) break;
  }
  if (outcome.chosen) {
    settle_pins(*this, pins, outcome);
  } else {
    outcome.refusal = most_telling_refusal(host(), outcome);
    if (outcome.refusal.fix.empty())
      outcome.refusal.fix = install_advice(*this, package, outcome.refusal.reason);
    if (outcome.pinned_by && outcome.refusal.reason != Reason::kOpaqueWrapper)
      outcome.refusal = blame_pins(pins, outcome.refusal);
  }
  return outcome;
}

const Outcome& Finder::find(const Package& package) {
  if (const auto known = outcomes_.find(package.name); known != outcomes_.end())
    return known->second;
  const Requirement& preferred = options(package).preferred;
  Outcome outcome = search_for(package, preferred);
  if (!outcome.chosen && !preferred.empty()) {
    Refusal unmet = std::move(outcome.refusal);
    outcome = search_for(package, {});
    if (outcome.chosen) {
      outcome.unmet_preference = std::move(unmet);
      // Symbols that were asked for and are there still count, one by one.
      Install partly = *outcome.chosen;
      check_requirement(host(), package, preferred, partly);
      outcome.chosen->features = partly.features;
    }
  }
  return outcomes_.emplace(package.name, std::move(outcome)).first->second;
}

}  // namespace clusterdetect
