// What `detect emit` writes and `detect run` hands to make and Meson.
#pragma once

#include <functional>

#include "core/policy/report.h"

namespace clusterdetect {

// In the first line of every file of a bundle.
constexpr std::string_view kBundleMarker =
    "Written by ClusterDetect; it replaces this file at will.";

using ReadTemplate = std::function<std::string(const std::string&)>;

// File contents by relative path. None mentions the directory that holds them.
Variables bundle_files(const Report& report, const ReadTemplate& read_template);
// The one file that does.
std::string bundle_env_script(const Report& report, const std::string& directory,
                              const ReadTemplate& read_template);
// Text as one word of a .pc file.
std::string pc_word(const std::string& text);
// Every relative path that a bundle can have.
Strings all_bundle_paths();

// What a build that is not CMake's needs in its environment.
struct BuildEnvironment {
  Variables values;
  std::map<std::string, Strings> search_paths;  // to go in front of what is there
};
BuildEnvironment build_environment(const Report& report, const std::string& bundle_directory);

}  // namespace clusterdetect
