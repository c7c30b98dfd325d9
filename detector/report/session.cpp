#include "report/session.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/configure/request.h"
#include "core/host/watchdog.h"
#include "core/policy/memory.h"
#include "report/capture_file.h"
#include "report/compiler.h"
#include "report/embedded_catalog.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;

Machine machine_at(const std::string& root) {
  if (root.empty()) return {};
  std::error_code error;
  const fs::path directory = fs::canonical(root, error);
  if (error || !fs::is_directory(directory, error))
    throw InputError("--root " + root + " is not a directory");
  return Machine(directory);
}

Variables build_tree_settings(const std::string& directory) {
  File request(directory + "/CMakeFiles/ClusterDetect/request");
  const std::string text = request.read(0, request.size());
  if (request.error() != 0)
    throw InputError("--build-dir " + directory +
                     " is not a build tree that was configured with ClusterDetect");
  Variables settings = parse_records(text);
  // The request holds the memory from before that configure, and the cache the one from after it.
  File cache(directory + "/CMakeCache.txt");
  for (const auto& line : split(cache.read(0, cache.size()), "\n")) {
    if (starts_with(line, "ClusterDetect__MEMORY:"))
      settings["ClusterDetect__MEMORY"] = line.substr(line.find('=') + 1);
  }
  return settings;
}

std::string define(Variables& variables, const std::string& definition) {
  const auto equals = definition.find('=');
  std::string name(trim(definition.substr(0, std::min(equals, definition.find(':')))));
  if (equals == std::string::npos || name.empty())
    throw InputError("-D " + definition + ": write it as NAME=VALUE");
  variables[name] = definition.substr(equals + 1);
  return name;
}

void extend(Variables& variables, const std::string& name, const Strings& items) {
  if (!items.empty())
    variables[name] = join(split(variables[name] + ";" + join(items, ";"), ";"), ";");
}

}  // namespace

Session::Session(const CommonOptions& options) {
  if (options.replay.empty()) {
    host_ = std::make_shared<Host>(machine_at(options.root));
  } else if (options.root.empty()) {
    Capture capture = read_capture(options.replay);
    variables_ = std::move(capture.settings);
    host_ = std::make_shared<Host>(std::move(capture.facts));
  } else {
    throw InputError("--root and --replay each name a machine; give one of them");
  }
  if (!options.build_dir.empty()) variables_ = build_tree_settings(options.build_dir);
  Strings defined;
  for (const auto& definition : options.definitions)
    defined.push_back(define(variables_, definition));
  embed_catalog(variables_, options.replay.empty() && options.build_dir.empty());
  use_embedded_catalog(variables_);
  const Strings known = defined.empty() ? Strings{} : input_names();
  for (const auto& name : defined) {
    if (!has(known, name))
      print_remark(fmt::format("warning: detection does not read a variable {}", name));
  }
  parse_requirements(join(options.requirements, ";"), "--require");
  parse_requirements(join(options.packages, ";"), "--with");
  extend(variables_, "ClusterDetect_REQUIRE", options.requirements);
  extend(variables_, "ClusterDetect_PACKAGES", options.packages);
  if (!options.profile.empty()) variables_["ClusterDetect_PROFILE"] = options.profile;
}

Session Session::with_variables(Variables variables) const {
  Session other = *this;
  other.variables_ = std::move(variables);
  if (embedded_catalog_of(other.variables_) != embedded_catalog_of(variables_))
    use_embedded_catalog(other.variables_);
  return other;
}

Report Session::detect(Depth depth, const Strings& also, const Scope& scope) const {
  Variables variables = variables_;
  extend(variables, "ClusterDetect__WANTED", also);
  const bool is_build_tree = variables.count("ClusterDetect__MEMORY") > 0;
  return watched(*host_, [&] {
    const Variables remembered =
        is_build_tree ? Memory(*host_, variables, Occasion::kRegeneration).environment()
                      : Variables{};
    Variables told = variables;
    told.merge(ask_compiler(Inputs(*host_, variables, remembered)));
    return clusterdetect::detect(Inputs(*host_, told, remembered), depth, scope);
  });
}

void Session::remark_on_gaps() const {
  for (const auto& warning : mount_warnings(*host_)) print_remark("warning: " + warning);
  const Strings gaps = host_->unanswered();
  if (gaps.empty()) return;
  print_remark(
      fmt::format("warning: the capture has no answer to {} question(s), such as '{}'; what it "
                  "cannot answer counts as not verified, or as not there",
                  gaps.size(), gaps[0]));
}

}  // namespace clusterdetect
