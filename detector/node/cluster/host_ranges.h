// Lists of hosts as Slurm and pdsh write them: gpu[01-16,18],login.
#pragma once

#include "core/base/text.h"

namespace clusterdetect {

constexpr std::size_t kMostNodes = 100'000;

// Sorted, with runs of numbers folded.
std::string fold_hosts(const Strings& names);
// Empty if the list is malformed or names more than kMostNodes.
Strings unfold_hosts(std::string_view list);

}  // namespace clusterdetect
