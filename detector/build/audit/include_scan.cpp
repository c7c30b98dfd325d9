#include "build/audit/include_scan.h"

#include "core/base/path.h"
#include "core/binary/header_macros.h"

namespace clusterdetect {

// Each name keeps its opening quotation mark or angle bracket.
const Strings& IncludeScan::includes_of(const std::string& file) {
  const auto [known, is_new] = includes_.try_emplace(file);
  if (!is_new) return known->second;
  Strings& names = known->second;
  each_directive(File(file).read(0, 32U << 10U), [&names](std::string_view line, std::size_t) {
    const auto name = starts_with(line, "include") ? trim(line.substr(7)) : "";
    const auto end = name.find_first_of(">\"", 1);
    if (end != std::string_view::npos && end > 1) names.emplace_back(name.substr(0, end));
    return true;
  });
  return names;
}

bool IncludeScan::reaches(const CommandLine& line, const Package& package) {
  Strings directories;
  for (const auto& directory : line.include_path()) directories.push_back(directory.path);
  std::set<std::string>& dead_ends = dead_ends_[package.name + join(directories, ":")];
  std::set<std::string> met;
  const auto is_new = [&](const std::string& key) {
    return dead_ends.count(key) == 0 && met.insert(key).second;
  };
  Strings files = line.sources;
  while (!files.empty()) {
    const std::string file = std::move(files.back());
    files.pop_back();
    for (const auto& include : includes_of(file)) {
      const std::string name = include.substr(1);
      const std::string beside = include[0] == '"' ? join_path(parent_of(file), name) : "";
      // A project's own file may have a name that fits a pattern, as nccl_utils.h does.
      if (host_.is_file(beside) && name != package.header) {
        if (const std::string real = host_.real_path(beside); is_new(real)) files.push_back(real);
        continue;
      }
      if (!is_new(name)) continue;
      if (name == package.header || (contains(name, "/") && package.has_header(name))) return true;
      for (const auto& directory : directories) {
        if (!host_.is_file(join_path(directory, name))) continue;
        files.push_back(join_path(directory, name));
        break;
      }
    }
  }
  dead_ends.merge(met);
  return false;
}

}  // namespace clusterdetect
