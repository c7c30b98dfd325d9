#pragma once

#include "build/audit/audit.h"

namespace clusterdetect {

std::string audit_text(const Audit& audit);
std::string audit_json(const Audit& audit);
// A line for each copy that was used, and for each problem and its fix.
Strings short_audit_lines(const std::vector<AuditFinding>& findings);

}  // namespace clusterdetect
