#pragma once

#include <nlohmann/json.hpp>

#include "core/policy/report.h"

namespace clusterdetect {

nlohmann::ordered_json report_json(const Report& report);

nlohmann::ordered_json text_or_null(const std::string& text);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const nlohmann::ordered_json& value);

}  // namespace clusterdetect
