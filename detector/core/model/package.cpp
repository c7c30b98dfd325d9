#include "core/model/package.h"

#include "core/base/error.h"
#include "core/base/path.h"

namespace clusterdetect {

// One for each file in known/.
Package gloo_package();
Package ibverbs_package();
Package nccl_package();
Package mpi_package();
Package rccl_package();
Package hccl_package();
Package rdmacm_package();
Package ucx_package();
Package libfabric_package();

const std::vector<Package>& all_packages() {
  static const std::vector<Package> packages = [] {
    std::vector<Package> list;
    for (const auto describe :
         {gloo_package, ibverbs_package, nccl_package, mpi_package, rccl_package, hccl_package,
          rdmacm_package, ucx_package, libfabric_package}) {
      list.push_back(describe());
    }
    return list;
  }();
  return packages;
}

const Package& package_named(std::string_view name, std::string_view setting) {
  const std::string wanted = lower(trim(name));
  Strings names;
  for (const auto& package : all_packages()) {
    if (has({package.key(), "lib" + package.key(), package.libraries[0], package.alias}, wanted) &&
        !wanted.empty()) {
      return package;
    }
    names.push_back(package.name);
  }
  throw InputError(std::string(setting) + ": there is no package '" + std::string(name) +
                   "'; there are " + join(names, ", "));
}

Package plain_package(const std::string& name, const std::string& header,
                      const std::string& library) {
  Package package;
  package.name = name;
  package.header = header;
  package.libraries = {library};
  package.headers = {path_parts(header)[0]};
  package.entries = {{name + "_INCLUDE_DIR", "include"}, {name + "_LIBRARY", "library"}};
  package.targets = {name + "::" + library};
  return package;
}

}  // namespace clusterdetect
