#pragma once

#include <optional>
#include <vector>

#include "core/model/catalog.h"
#include "core/search/inputs.h"

namespace clusterdetect {

// One place that was tried, and the copies that were new there.
struct Attempt {
  Place place;
  bool exists = false;
  bool repeats = false;  // it holds only copies that were met before
  std::vector<Install> installs;
};

// The result of searching for one package.
struct Outcome {
  const Package* package = nullptr;
  std::optional<Install> chosen;
  Refusal refusal;  // why nothing was chosen
  // Why no copy is what find_package() asked for, if the chosen one is only the next best.
  Refusal unmet_preference;
  std::vector<Attempt> attempts;
  Strings notes;
  Strings warnings;
  std::optional<Owner> pinned_by;     // if pins chose the install, or refused it
  std::vector<Setting> dropped_pins;  // inherited ones that do not work
  Strings corrected_pins;             // those that named something near what was meant

  // Every copy that was met, in search order.
  [[nodiscard]] std::vector<const Install*> candidates() const;
  [[nodiscard]] bool is_chosen(const Install& install) const;
};

}  // namespace clusterdetect
