#pragma once

#include <functional>
#include <vector>

#include "core/search/confines.h"
#include "core/search/whereabouts.h"

namespace clusterdetect {

// The search order below pins: which places to try for a package, and why.
class Search {
 public:
  Search(const Inputs& inputs, const Toolchain& toolchain);

  // Visits places until told to stop. Later steps of the order are not worked out before they are
  // due.
  void each_place(const std::string& package, const Whereabouts& whereabouts,
                  const std::function<bool(const Place&)>& visit) const;
  // What a .pc file names. An empty prefix if there is no such file.
  [[nodiscard]] Place pkg_config_place(const std::string& directory,
                                       const Whereabouts& whereabouts) const;
  // Fills in {arch} and {multiarch}.
  [[nodiscard]] std::string for_target(const std::string& pattern) const;

  [[nodiscard]] const Environments& environments() const { return environments_; }
  [[nodiscard]] const Confines& confines() const { return confines_; }

  // The CMake variables and the environment variables that it reads for any package.
  static Strings input_names();
  static Strings environment_names();

 private:
  using Places = std::vector<Place>;
  [[nodiscard]] Places hints(const std::string& package, const Whereabouts& whereabouts) const;
  [[nodiscard]] Places prefix_paths(const Whereabouts& whereabouts) const;
  [[nodiscard]] Places wheels_in(const Environment& active, const Whereabouts& whereabouts) const;
  [[nodiscard]] Places module_exports(const Whereabouts& whereabouts) const;
  [[nodiscard]] Places program_path(bool with_system) const;
  [[nodiscard]] Places toolkits(const Whereabouts& whereabouts) const;
  [[nodiscard]] Places system_prefixes() const;
  [[nodiscard]] Places well_known(const Whereabouts& whereabouts) const;
  void add_wheels(Places& places, const std::string& site_packages, const Whereabouts& whereabouts,
                  const std::string& origin, Tier tier) const;

  const Inputs& inputs_;
  Host& host_;
  const Toolchain& toolchain_;
  Environments environments_;
  Confines confines_;
};

}  // namespace clusterdetect
