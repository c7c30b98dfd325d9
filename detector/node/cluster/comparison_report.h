#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "node/cluster/comparison.h"

namespace clusterdetect {

// It fits a screen, unless it `shows_all`.
std::string comparison_text(const Comparison& comparison, bool shows_all);
nlohmann::ordered_json comparison_json(const Comparison& comparison);

}  // namespace clusterdetect
