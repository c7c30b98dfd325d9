#pragma once

#include <map>
#include <vector>

#include "core/model/catalog.h"

namespace clusterdetect {

// What a consumer asks of a package, beyond being usable.
struct Requirement {
  struct Bound {
    std::string relation;  // >=, >, <=, < or ==
    std::string version;
  };
  std::vector<Bound> bounds;
  Strings components;  // features, or symbols; one that ends in ? is only asked about

  [[nodiscard]] bool empty() const { return bounds.empty() && components.empty(); }
};

// Reads a list such as "NCCL>=2.18;IBVerbs:ibv_reg_dmabuf_mr;MPI", by package name.
// Throws InputError, which names `setting`.
std::map<std::string, Requirement> parse_requirements(const std::string& list,
                                                      const std::string& setting);

// Refuses an install that falls short. Symbols that it does have become features.
void check_requirement(Host& host, const Package& package, const Requirement& requirement,
                       Install& install);

}  // namespace clusterdetect
