#include "build/compiler/plan.h"

#include <algorithm>

namespace clusterdetect {
namespace {

constexpr std::array<std::pair<std::string_view, Strings PlannedPackage::*>, 7> kPackageLists = {{
    {"link-names", &PlannedPackage::link_names},
    {"follows", &PlannedPackage::follows},
    {"later-include-dirs", &PlannedPackage::later_include_dirs},
    {"library-dirs", &PlannedPackage::library_dirs},
    {"needs", &PlannedPackage::needs},
    {"toolkit-dirs", &PlannedPackage::toolkit_dirs},
    {"run-path", &PlannedPackage::run_path},
}};

}  // namespace

bool Plan::is_target(const std::string& triplet) const {
  return std::any_of(kEmulations.begin(), kEmulations.end(), [&](const auto& known) {
    return known.second == emulation && starts_with(triplet, known.first);
  });
}

std::string format_fields(const Strings& fields) {
  std::string line;
  for (const auto& field : fields) line += percent_encode(field, "\t\n") + '\t';
  line.back() = '\n';
  return line;
}

Strings parse_fields(std::string_view line) {
  Strings fields;
  for (std::size_t at = 0, end = 0; end != std::string_view::npos; at = end + 1) {
    end = line.find('\t', at);
    const auto field = line.substr(at, end - at);
    fields.push_back(contains(field, "%") ? percent_decode(field) : std::string(field));
  }
  return fields;
}

std::string format_plan(const Plan& plan) {
  std::string text;
  const auto add = [&text](Strings start, const Strings& rest) {
    append(start, rest);
    text += format_fields(start);
  };
  add({"target", plan.views, plan.emulation, plan.sysroot}, plan.system_dirs);
  add({"project", plan.project, plan.merged_view}, {});
  for (const auto& [link, command] : plan.compilers) add({"compiler", link}, command);
  for (const auto& package : plan.packages) {
    add({"package", package.name, package.header, package.include_dir, package.view}, {});
    for (const auto& [key, list] : kPackageLists) {
      if (!(package.*list).empty()) add({std::string(key)}, package.*list);
    }
    for (const auto& [name, path] : package.files) add({"file", name, path}, {});
  }
  return text;
}

Plan parse_plan(std::string_view text) {
  Plan plan;
  for (std::size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string_view::npos;
       at = end + 1) {
    const Strings fields = parse_fields(text.substr(at, end - at));
    const std::string& key = fields[0];
    if (key == "target" && fields.size() >= 4) {
      plan.views = fields[1];
      plan.emulation = fields[2];
      plan.sysroot = fields[3];
      plan.system_dirs.assign(fields.begin() + 4, fields.end());
    } else if (key == "project" && fields.size() == 3) {
      plan.project = fields[1];
      plan.merged_view = fields[2];
    } else if (key == "compiler" && fields.size() >= 2) {
      plan.compilers[fields[1]].assign(fields.begin() + 2, fields.end());
    } else if (key == "package" && fields.size() == 5) {
      PlannedPackage& package = plan.packages.emplace_back();
      package.name = fields[1];
      package.header = fields[2];
      package.include_dir = fields[3];
      package.view = fields[4];
    } else if (!plan.packages.empty()) {
      PlannedPackage& package = plan.packages.back();
      if (key == "file" && fields.size() == 3) package.files[fields[1]] = fields[2];
      for (const auto& [name, list] : kPackageLists) {
        if (key == name) (package.*list).assign(fields.begin() + 1, fields.end());
      }
    }
  }
  return plan;
}

}  // namespace clusterdetect
