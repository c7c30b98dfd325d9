#pragma once

#include "build/loads/loading.h"
#include "core/search/search.h"

namespace clusterdetect {

// The copies of a library that this machine has, whether or not the loader would look there.
class Copies {
 public:
  Copies(const Inputs& inputs, const Loading& loading);

  // Those of the file's architecture, the likeliest first.
  Strings of(const std::string& soname);

 private:
  void add_prefix(const std::string& prefix);

  Host& host_;
  Toolchain toolchain_;
  Search search_;
  Loader loader_;
  Strings directories_;
};

// The command that installs a library, as far as it is known.
std::string advice_to_install(const Inputs& inputs, const std::string& soname);

}  // namespace clusterdetect
