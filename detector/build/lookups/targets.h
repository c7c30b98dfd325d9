// The project's targets, as the end of the configure has them.
#pragma once

#include <array>
#include <set>

#include "build/lookups/elements.h"
#include "build/lookups/project.h"

namespace clusterdetect {

enum class TargetKind {
  kExecutable,
  kSharedLibrary,
  kModule,
  kArchive,
  kInterface,
  kExternalProject,
  kOther
};

// The properties that we read. A list holds its elements as CMake has them.
enum class Property {
  kLinkLibraries,
  kInterfaceLinkLibraries,
  kIncludeDirectories,
  kInterfaceIncludeDirectories,
  kInterfaceSystemIncludeDirectories,
  kLinkDirectories,
  kInterfaceLinkDirectories,
  kLinkOptions,
  kCompileOptions,
  kBuildRpath,
  kInstallRpath,
  kLocation,
};

inline constexpr std::array kLinkLists = {Property::kLinkLibraries,
                                          Property::kInterfaceLinkLibraries};

struct Target {
  std::string name;
  TargetKind kind = TargetKind::kOther;
  bool is_imported = false;
  bool is_known = true;      // an imported target of another directory shows us only its name
  bool is_in_reach = false;  // the end of the configure can change it
  bool skips_run_path = false;
  std::string output_name;
  std::string directory;
  std::string binary_directory;
  std::map<Property, Strings> properties;
  // Itself, and every target that it links directly or through others.
  std::vector<const Target*> closure;

  [[nodiscard]] const Strings& get(Property property) const;
  [[nodiscard]] bool is_compiled() const { return !is_imported && kind <= TargetKind::kArchive; }
  [[nodiscard]] bool is_linked() const { return !is_imported && kind <= TargetKind::kModule; }
};

class Targets {
 public:
  // From the question's records.
  explicit Targets(Project& project);

  [[nodiscard]] const std::vector<Target>& all() const { return all_; }
  // Follows an alias. Null if the name is no target's.
  [[nodiscard]] const Target* named(const std::string& name) const;
  // The targets that have this one in their closure, itself included.
  [[nodiscard]] const std::vector<const Target*>& users_of(const Target& target) const {
    return users_.at(&target);
  }

  // Changes a property here, and has the reply do so in CMake.
  void set(const Target& target, Property property, const Strings& elements);

 private:
  Project& project_;
  std::vector<Target> all_;
  std::map<std::string, const Target*> by_name_;
  std::map<const Target*, std::vector<const Target*>> users_;
};

}  // namespace clusterdetect
