#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// One word that a POSIX shell reads back as exactly this text.
std::string shell_quote(const std::string& text);

// An `export` line for each entry.
std::string shell_exports(const Report& report);

}  // namespace clusterdetect
