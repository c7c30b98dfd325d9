#pragma once

#include <functional>
#include <vector>

#include "core/search/root_path_filter.h"
#include "core/search/search_hints.h"

namespace clusterdetect {

// The search order below pins: which places to try for a package, and why.
class Search {
 public:
  Search(const Inputs& inputs, const Toolchain& toolchain);

  // Visits places until told to stop. Later steps of the order are not worked out before they are
  // due.
  void each_place(const std::string& package, const SearchHints& search_hints,
                  const std::function<bool(const Place&)>& visit) const;
  // What a .pc file names. An empty prefix if there is no such file.
  [[nodiscard]] Place pkg_config_place(const std::string& directory,
                                       const SearchHints& search_hints) const;
  // Fills in {arch} and {multiarch}.
  [[nodiscard]] std::string for_target(const std::string& pattern) const;

  [[nodiscard]] const Environments& environments() const { return environments_; }
  [[nodiscard]] const RootPathFilter& root_path_filter() const { return root_path_filter_; }

  // The CMake variables and the environment variables that it reads for any package.
  static Strings input_names();
  static Strings environment_names();

 private:
  using Places = std::vector<Place>;
  [[nodiscard]] Places hints(const std::string& package, const SearchHints& search_hints) const;
  [[nodiscard]] Places prefix_paths(const SearchHints& search_hints) const;
  [[nodiscard]] Places wheels_in(const Environment& active, const SearchHints& search_hints) const;
  [[nodiscard]] Places module_exports(const SearchHints& search_hints) const;
  [[nodiscard]] Places program_path(bool with_system) const;
  [[nodiscard]] Places toolkits(const SearchHints& search_hints) const;
  [[nodiscard]] Places system_prefixes() const;
  [[nodiscard]] Places well_known(const SearchHints& search_hints) const;
  void add_wheels(Places& places, const std::string& site_packages, const SearchHints& search_hints,
                  const std::string& origin, Tier tier) const;

  const Inputs& inputs_;
  Host& host_;
  const Toolchain& toolchain_;
  Environments environments_;
  RootPathFilter root_path_filter_;
};

}  // namespace clusterdetect
