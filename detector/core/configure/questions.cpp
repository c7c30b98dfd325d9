#include "core/configure/questions.h"

#include <stdexcept>

#include "core/base/path.h"
#include "core/configure/cuda_lead.h"
#include "core/policy/detect.h"
#include "core/render/cmake.h"
#include "core/render/summary.h"
#include "core/resolve/config_file.h"

namespace clusterdetect {
namespace {

Scope scope_of(Question question, const Inputs& inputs) {
  Scope scope;
  if (question == Question::kInclude) return scope;
  const bool is_dependency =
      question == Question::kDependency || inputs.cmake_flag("ClusterDetect__IS_DEPENDENCY");
  scope.switches = is_dependency ? SwitchUse::kIgnore : SwitchUse::kObey;
  scope.usual_packages = question == Question::kDependency;
  if (question == Question::kCuda) {
    scope.switches = SwitchUse::kIgnore;
    scope.named_packages = false;
    scope.packages = {"CUDA"};
  }
  if (question == Question::kFind) {
    const Package& package =
        package_named(inputs.variable("ClusterDetect__PACKAGE"), "find_package");
    scope.named_packages = false;
    scope.packages = {package.name};
    scope.for_stock_module = !package.derived_entries.empty();
  }
  return scope;
}

// CMake keeps the compiler of the first configure, whatever the environment says now.
std::string stale_compiler(const Settings& settings, const Report& report) {
  const Inputs& inputs = settings.inputs;
  const std::string& compiler = report.toolchain.compiler;
  for (const auto& left : settings.memory.left_prefixes()) {
    const Strings command = shell_words(inputs.environment("CXX"));
    const std::string today = command.empty() ? "" : inputs.program(command[0]);
    if (is_within(compiler, left) ||
        (is_within(today, report.conda_prefix) && !inputs.host().same_file(today, compiler))) {
      return "the environment changed, but this build directory keeps its compiler " + compiler +
             "; configure a fresh build directory";
    }
  }
  return {};
}

// All that a Find module and the result variables need.
void describe(Reply& reply, const Inputs& inputs, const Outcome& outcome) {
  const Package& package = *outcome.package;
  const Install install = outcome.chosen.value_or(Install{});
  Strings include_dirs = {install.include_dir};
  append(include_dirs, install.more_include_dirs);
  Strings libraries = {install.library};
  append(libraries, install.link_libraries);
  const Refusal& refusal = outcome.chosen ? outcome.unmet_preference : outcome.refusal;
  Strings targets;
  for (const auto& [name, properties] : imported_targets(outcome)) {
    targets.push_back(name);
    Strings arguments = {name};
    for (const auto& property : properties) arguments.push_back(property.second);
    reply.call("describe_target", arguments);
  }
  reply.call("describe", {package.name, outcome.chosen ? "TRUE" : "FALSE", install.version,
                          word_for(outcome.refusal.reason), join(install.features, ";"),
                          join(install.runtime_dirs, ";"),
                          refusal.reason == Reason::kNone ? "" : explain_refusal(outcome, refusal),
                          join(targets, ";")});
  if (!outcome.chosen) {
    // An extension may well build against a torch that no program could link here.
    if (!package.is_library()) reply.call("leave_to_config_file", {package.name});
    for (const Install* rejected : outcome.candidates()) {
      for (const auto& entry : package.entries) {
        if (entry.role == Role::kLibrary && !rejected->library.empty())
          reply.call("note_rejection", {entry.name, rejected->library, rejected->refusal.detail});
      }
    }
    return;
  }
  const ConfigFile config = package.derived_entries.empty()
                                ? find_config_file(inputs.host(), package, install)
                                : ConfigFile{};
  const bool reads_config = !config.defines_plain_targets || is_searched_by_cmake(inputs, install);
  reply.call("describe_install", {package.name, install.prefix, join(include_dirs, ";"),
                                  join(libraries, ";"), reads_config ? config.directory : ""});
  if (reads_config && !config.directory.empty() &&
      inputs.variable("ClusterDetect__PACKAGE") == package.name)
    reply.prepare_for_config(package.name, package, install);
  reply.provide_files(package, install);
  reply.depend_on(package, install);
}

}  // namespace

Question question_named(const std::string& word) {
  if (word == "include") return Question::kInclude;
  if (word == "dependency") return Question::kDependency;
  if (word == "require") return Question::kRequire;
  if (word == "catalog") return Question::kCatalog;
  if (word == "cuda") return Question::kCuda;
  if (word == "find") return Question::kFind;
  throw std::invalid_argument("there is no question '" + word + "'");
}

std::string answer_question(Host& host, Question question, const Variables& request) {
  return watched_reply(host, request, [&] {
    use_catalog_of(host, request);
    if (question == Question::kCatalog) return configure_manifest();
    const Settings settings(host, request);
    const Scope scope = scope_of(question, settings.inputs);
    const Report report = detect(settings.inputs, Depth::kFirstUsable, scope);
    Reply reply(settings);
    if (question == Question::kCuda) {
      lead_to_toolkit(reply, report);
      return reply.code();
    }
    const bool is_first = question == Question::kInclude;
    if (is_first) reply.say({summary_heading(report)});
    for (const auto& outcome : report.outcomes) {
      const std::string verdict =
          outcome.chosen ? outcome.chosen->library : word_for(outcome.refusal.reason);
      reply.call("say_if_new", {outcome.package->name, verdict,
                                join(package_lines(report, outcome, false), "\n")});
    }
    reply.say(closing_lines(report));
    if (const Strings kept = settings.memory.kept_names(); is_first && !kept.empty()) {
      reply.say({remembered_line(kept)});
    }
    Strings warnings = report.warnings;
    add_once(warnings, stale_compiler(settings, report));
    reply.warn(warnings);
    reply.fail(report.errors());
    reply.write_entries(report);
    for (const auto& outcome : report.outcomes) {
      describe(reply, settings.inputs, outcome);
      if (scope.for_stock_module) reply.refresh_derived_entries(outcome);
    }
    reply.remember(report);
    return reply.code();
  });
}

}  // namespace clusterdetect
