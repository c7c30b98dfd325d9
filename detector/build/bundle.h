// What `detect emit` writes.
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
// The env script, which is the only file that names that directory.
std::string bundle_env_script(const Report& report, const std::string& directory,
                              const ReadTemplate& read_template);
std::string pc_name_of(const Package& package);
std::string pc_file(const Report& report, const Package& package, const Install& install,
                    const ReadTemplate& read_template);
// What a variable such as NCCL_HOME is to hold.
std::string home_of(const Package& package, const Install& install);
// Text as one word of a .pc file.
std::string pc_word(const std::string& text);
// Every relative path that a bundle can have.
Strings all_bundle_paths();

}  // namespace clusterdetect
