#include "core/resolve/finder.h"

#include "core/base/path.h"
#include "core/resolve/advice.h"
#include "core/resolve/locate.h"
#include "core/resolve/needs.h"
#include "core/resolve/pins.h"
#include "core/resolve/soundness.h"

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
         install.refusal.reason;
}

// Half an install says less about what is wrong than a whole one that failed.
Refusal most_telling_refusal(Host& host, const Outcome& outcome) {
  const auto rank = [](const Install& install) {
    const bool is_partial =
        contains("runtime-only no-library outside-sysroot dangling-link", install.refusal.reason);
    const bool is_closed = install.refusal.reason == "unreadable" && install.library.empty();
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
  return {"not-found",
          "no " + outcome.package->header +
              (searched.empty() ? ": there is nowhere to look" : " in " + join(searched, ", ")),
          ""};
}

// The user named a place that came to nothing.
void warn_of_failed_hint(const Attempt& attempt, Outcome& outcome) {
  const Place& place = attempt.place;
  std::string why = attempt.exists ? "it has no " + outcome.package->header : "it does not exist";
  if (!attempt.installs.empty()) why = attempt.installs.back().refusal.detail;
  add_once(outcome.warnings, place.origin + " names " + place.prefix + ", which gives no usable " +
                                 outcome.package->name + ": " + why);
}

void explain_choice(const Attempt& attempt, Install& chosen) {
  for (const auto& other : attempt.installs) {
    if (!other.usable() && other.include_dir == chosen.include_dir &&
        parent_of(other.library) == parent_of(chosen.library) &&
        other.refusal.reason != "wrong-linkage") {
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
                              inputs.environment("LD_LIBRARY_PATH"), ""}) {
  if (!toolchain.sysroot.empty()) {
    sysroot_loader_.emplace(inputs.host(),
                            LoaderSettings{toolchain.architecture, "", "", toolchain.sysroot});
  }
}

const CudaToolkit& Finder::cuda() {
  if (!cuda_) cuda_ = find_cuda_toolkit(inputs_, search_);
  return *cuda_;
}

std::vector<EntryName> Finder::entries(const Package& package) {
  std::vector<EntryName> all = package.entries;
  for (const auto& entry : request(package).more_entries) all.push_back(entry);
  return all;
}

void Finder::examine(const Package& package, const Demand& wished, Install& install) {
  if (!install.is_in_compiler) {
    if (install.usable()) check_soundness(*this, package, install);
    if (install.usable() && package.inspect != nullptr) package.inspect(*this, package, install);
    if (install.usable()) check_needs(*this, package, install);
  }
  if (install.usable()) check_demand(host(), package, request(package).required, install);
  if (install.usable()) check_demand(host(), package, wished, install);
  if (install.usable() && request(package).prefers_static && !install.is_static) {
    install.notes.emplace_back("there is no usable static library, so the shared one is used");
  }
}

Outcome Finder::search_for(const Package& package, const Demand& wished) {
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
      if (!outcome.chosen || depth_ == Depth::kEveryCopy) examine(package, wished, install);
      copy->second = install.usable();
      if (install.usable()) served = install.include_dir;
      if (install.usable() && !outcome.chosen) {
        explain_choice(attempt, install);
        outcome.chosen = install;
      }
      ended = ended || install.ends_search;
      attempt.installs.push_back(std::move(install));
    }
    attempt.repeats = !found_nothing && attempt.installs.empty();
    if (is_failed_hint && !outcome.chosen && !attempt.repeats) {
      warn_of_failed_hint(attempt, outcome);
    }
    outcome.attempts.push_back(std::move(attempt));
  };

  Pins pins = read_pins(*this, package);
  std::vector<Install> pinned =
      (package.locate_pinned != nullptr ? package.locate_pinned : locate_pinned)(*this, package,
                                                                                 pins);
  outcome.pinned = !pinned.empty();
  if (outcome.pinned) {
    Place place;
    place.prefix = pinned[0].prefix;
    place.origin = pinned[0].origin;
    place.tier = Tier::kPin;
    try_place(place, std::move(pinned));
    ended = ended || !outcome.chosen;
  }
  const auto goes_on = [&](Tier tier) {
    if (ended || !outcome.chosen || depth_ == Depth::kEveryCopy) return !ended;
    return package.mentions_rivals && outcome.chosen->tier > Tier::kHint && tier <= Tier::kModule;
  };
  if (goes_on(Tier::kHint)) {
    search_.each_place(package.name, package.whereabouts, [&](const Place& place) {
      if (!goes_on(place.tier)) return false;
      // Rivals are those that a shell offers: on PATH, or in an environment.
      const bool is_rival_only = outcome.chosen && depth_ == Depth::kFirstUsable;
      if (is_rival_only && place.tier == Tier::kModule && place.program_dir.empty()) return true;
      try_place(place, (package.locate != nullptr ? package.locate : locate_in_place)(
                           *this, package, place));
      return goes_on(place.tier);
    });
  }
  if (outcome.chosen) {
    settle_pins(*this, pins, outcome);
  } else {
    outcome.refusal = most_telling_refusal(host(), outcome);
    if (outcome.refusal.fix.empty())
      outcome.refusal.fix = install_advice(*this, package, outcome.refusal.reason);
    if (outcome.pinned && outcome.refusal.reason != "opaque-wrapper")
      outcome.refusal = blame_pins(pins, outcome.refusal);
  }
  return outcome;
}

const Outcome& Finder::find(const Package& package) {
  if (const auto known = outcomes_.find(package.name); known != outcomes_.end())
    return known->second;
  const Demand& wished = request(package).wished;
  Outcome outcome = search_for(package, wished);
  if (!outcome.chosen && !wished.empty()) {
    Refusal unmet = std::move(outcome.refusal);
    outcome = search_for(package, {});
    if (outcome.chosen) {
      outcome.unmet_wish = std::move(unmet);
      // Symbols that were asked for and are there still count, one by one.
      Install partly = *outcome.chosen;
      check_demand(host(), package, wished, partly);
      outcome.chosen->features = partly.features;
    }
  }
  return outcomes_.emplace(package.name, std::move(outcome)).first->second;
}

}  // namespace clusterdetect
