#pragma once

#include <string>
#include <vector>

#include "core/search/inputs.h"

namespace clusterdetect {

struct Environment {
  std::string prefix;
  std::string origin;
};

// The Python and conda environments in use.
struct Environments {
  std::string virtualenv;
  std::string conda;
  bool in_conda_build = false;
  std::string build_prefix;  // conda-build's tools, whose libraries are not the target's
  std::vector<Environment> in_order;
};

Environments read_environments(const Inputs& inputs);
// Its site-packages directories, that of its `python3` first.
Strings site_packages_of(Host& host, const std::string& prefix);
bool is_conda_environment(Host& host, const std::string& prefix);

}  // namespace clusterdetect
