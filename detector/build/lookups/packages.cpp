#include "build/lookups/packages.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "build/bundle.h"
#include "build/lookups/answers.h"
#include "build/lookups/view.h"
#include "core/base/error.h"
#include "core/base/path.h"
#include "core/render/summary.h"
#include "core/resolve/config_file.h"
#include "core/search/pkg_config.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

// The library that the project's own pkg-config would give it.
std::string library_of_pc_file(Project& project, const std::string& directory,
                               const std::string& module) {
  const PkgConfig own = read_pkg_config(project.host(), directory, module);
  Strings directories = own.library_dirs;
  append(directories, project.implicit_link_dirs());
  for (const auto& library_dir : own.libraries.empty() ? Strings{} : directories) {
    for (const char* ending : {".so", ".a"}) {
      std::string file = project.inputs().path(library_dir + "/lib" + own.libraries[0] + ending);
      if (project.host().is_file(file)) return file;
    }
  }
  return {};
}

// rdma-core's .pc files count otherwise than its releases do.
std::string version_of_module(Host& host, const Install& copy, const std::string& module) {
  std::string stated =
      read_pkg_config(host, parent_of(copy.library) + "/pkgconfig", module).version;
  if (!stated.empty()) return stated;
  const std::string file = name_of(host.real_path(copy.library));
  std::string in_name = so_suffix_of(file);
  if (split(in_name, ".").size() == 4) return in_name;
  return copy.version.empty() ? "0" : copy.version;
}

// `request` is such as "nccl>=2.18".
bool meets_request(Host& host, const Package& package, const std::string& request,
                   std::string version) {
  const auto bound = request.find_first_of("<>=");
  if (bound == std::string::npos) return true;
  Install stated;
  stated.version = std::move(version);
  try {
    check_requirement(host, package,
                      parse_requirements(package.name + request.substr(bound), "").at(package.name),
                      stated);
  } catch (const InputError&) {
    return true;  // pkg-config knows more kinds of version, and will say so itself
  }
  return stated.usable();
}

void write_pc_file(Project& project, const Lookup& lookup) {
  const Package& package = lookup.described();
  const Install& copy = *lookup.copy;
  const std::string include_dir =
      include_dir_for(project, package, copy, lookup.own_copy ? lookup.own_copy->include_dir : "");
  Strings compile = {"-I${includedir}"};
  for (const auto& definition : copy.definitions) compile.push_back("-D" + definition);
  // Names and not paths, since that is what projects expect from pkg-config.
  Strings link = {"-L" + pc_word(View(project, package, copy).lib())};
  Strings files = {lookup.file, copy.library};
  append(files, copy.link_libraries);
  for (const auto& file : files) {
    const auto named = library_named(name_of(file));
    if (named && named->package == &package)
      add_once(link,
               "-l" + (has(package.siblings, named->name) ? named->name : package.libraries[0]));
  }
  if (link.size() == 1) link.push_back("-l" + package.libraries[0]);
  std::filesystem::create_directories(lookup.value);
  const std::string path = lookup.value + "/" + lookup.name + ".pc";
  std::ofstream file(path);
  file << fmt::format(
      "prefix={}\nexec_prefix=${{prefix}}\nincludedir={}\nlibdir={}\n\nName: {}\nDescription: {}, "
      "as ClusterDetect found it\nVersion: {}\nCflags: {}\nLibs: {}\n",
      pc_word(copy.prefix), pc_word(include_dir), pc_word(parent_of(copy.library)), lookup.name,
      package.name, version_of_module(project.host(), copy, lookup.name), join(compile, " "),
      join(link, " "));
  if (!file.flush()) throw_write_error("cannot write " + path, errno);
}

Lookup whole_lookup(Project& project, const Package& package, Result result, std::string label) {
  Lookup lookup;
  lookup.package = package.name;
  lookup.result = result;
  lookup.name = project.detail("name");
  lookup.list_file = project.detail("list_file");
  lookup.label = std::move(label);
  return lookup;
}

// Its Config file arranges all the rest.
void offer_own_config(Project& project, const Package& package, const std::string& name) {
  const Outcome& outcome = project.detect_package(package);
  if (outcome.refusal.reason == Reason::kDisabled) return;
  Reply& reply = project.reply();
  reply.call("say_if_new", {package.name, outcome.chosen ? outcome.chosen->library : "none",
                            "ClusterDetect: find_package(" + name + ")\n" +
                                join(package_lines({}, outcome, false), "\n")});
  if (!outcome.chosen || outcome.chosen->config_dir.empty()) return;
  reply.call("offer_config", {name, outcome.chosen->config_dir});
  reply.prepare_for_config(name, package, *outcome.chosen);
  reply.call("set", {package.name, "PREFIX", outcome.chosen->prefix});
}

}  // namespace

void answer_pkg_config(Project& project) {
  const std::string module = project.detail("name");
  const Package& package = *package_of_module(module);
  Lookup lookup = whole_lookup(project, package, Result::kPkgConfig, "pkg-config " + module);
  const std::string directory = project.detail("found");
  if (!directory.empty() && !is_within(directory, project.views_dir())) {
    lookup.own_file = library_of_pc_file(project, directory, module);
    if (lookup.own_file.empty()) return;
    lookup.own_value = directory;
    lookup.claim =
        is_system_prefix(prefix_of(parent_of(directory))) ? Claim::kDefaultPath : Claim::kHint;
    const auto& detected = project.detect_package(package).chosen;
    lookup.is_unfit =
        detected && !meets_request(project.host(), package, project.detail("request"),
                                   version_of_module(project.host(), *detected, module));
  }
  const auto index = add_lookup(project, lookup);
  if (!index) return;
  const Lookup& answered = project.lookups()[*index];
  if (!answered.copy || answered.value == answered.own_value) return;
  write_pc_file(project, answered);
  project.reply().call("prepend_path", {"PKG_CONFIG_PATH", answered.value});
}

void answer_find_package(Project& project) {
  const std::string name = project.detail("name");
  const Package& package = package_named(name, "find_package");
  if (!package.is_library()) return offer_own_config(project, package, name);
  const auto index = add_lookup(
      project, whole_lookup(project, package, Result::kFindPackage, "find_package(" + name + ")"));
  const Outcome& outcome = project.detect_package(package);
  Reply& reply = project.reply();
  if (!package.derived_entries.empty()) {
    Report report;
    report.outcomes = {outcome};
    report.entries = entries_of(outcome);
    reply.write_entries(report);
    reply.refresh_derived_entries(outcome);
    reply.call("set", {package.name, "IS_ANSWERED", outcome.chosen ? "TRUE" : ""});
  }
  if (!index || !outcome.chosen || is_system_prefix(outcome.chosen->prefix)) return;
  const Install& install = *outcome.chosen;
  const std::string config_dir = package.derived_entries.empty()
                                     ? find_config_file(project.host(), package, install).directory
                                     : "";
  if (!config_dir.empty()) {
    reply.call("offer_config", {name, config_dir});
    reply.prepare_for_config(name, package, install);
  }
  // CMake would not have come here by itself, so the project cannot count on the other headers.
  if ((!config_dir.empty() || !package.derived_entries.empty()) &&
      !is_searched_by_cmake(project.inputs(), install)) {
    reply.call("narrow_include_dir",
               {name, install.include_dir, include_dir_for(project, package, install)});
  }
}

}  // namespace clusterdetect
