// `detect audit`: the copies that a build takes, and whether they belong together.
#pragma once

#include "build/audit/uses.h"
#include "report/session.h"

namespace clusterdetect {

// The programs and libraries that use one package in the same way.
struct AuditFinding {
  const Package* package = nullptr;
  Strings users;
  std::vector<Use> uses;
  std::string problem;  // empty if the uses belong together
  std::string fix;
};

struct Audit {
  std::string directory;
  TreeKind kind = TreeKind::kBinaries;
  std::vector<AuditFinding> findings;

  [[nodiscard]] bool has_problem() const;
};

// `typed` is a directory, a wheel or one binary. Throws InputError.
Audit audit_build(const Session& session, const std::string& typed,
                  const std::string& state_directory);

// Groups and judges. `is_cmake` chooses the form of the fixes.
std::vector<AuditFinding> findings_of(Finder& finder, std::vector<Usage> usages, bool is_cmake);

}  // namespace clusterdetect
