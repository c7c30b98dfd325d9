#include "core/configure/configure.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/path.h"
#include "core/policy/detect.h"
#include "core/policy/memory.h"
#include "core/policy/profiles.h"
#include "core/render/cmake.h"
#include "core/render/summary.h"

namespace clusterdetect {
namespace {

constexpr char kEndOfRecord = '\036';

std::string call(const std::string& command, const Strings& arguments,
                 const std::string& unquoted_end = {}) {
  std::string code = command;
  if (!contains(command, "(")) code += "(";
  for (const auto& argument : arguments) code += " " + cmake_quote(argument);
  return code + unquoted_end + ")\n";
}

// CMake would rewrap, and so break paths in, lines that are not indented.
std::string indented(const std::string& text) {
  return " " + replace_all(text, "\n", "\n ");
}

std::string message(const std::string& mode, const std::string& text) {
  return call("message(" + mode, {mode == "STATUS" ? text : "ClusterDetect:\n" + indented(text)});
}

std::string as_function(const std::string& name, const std::string& body) {
  return "function(_clusterdetect_" + name + ")\n" + body + "endfunction()\n";
}

std::string export_variable(const std::string& name, const std::string& value) {
  return call("set(" + name, {value}, " PARENT_SCOPE");
}

class Reply {
 public:
  Reply(const Variables& request, const Inputs& inputs, const Memory& memory)
      : request_(request),
        inputs_(inputs),
        memory_(memory),
        report_(detect(inputs, Depth::kFirstUsable)),
        only_(inputs.variable("ClusterDetect__ONLY")) {}

  std::string code() {
    std::string text = messages();
    if (report_.failed()) {
      Strings errors = report_.bad_inputs;
      append(errors, report_.unmet);
      return text + message("FATAL_ERROR", join(errors, "\n"));
    }
    text += cache_updates();
    for (const auto& outcome : report_.outcomes) {
      text += as_function("targets_" + outcome.package->name, cmake_targets(outcome));
      text += as_function("details_" + outcome.package->name, details(outcome));
    }
    text += as_function("export", results());
    return text + as_function("finish", final_steps());
  }

 private:
  [[nodiscard]] bool concerns(const Package* package) const {
    return only_.empty() || (package != nullptr && (only_ == "all" || package->name == only_));
  }

  [[nodiscard]] std::string messages() const {
    std::string text;
    Strings lines = only_.empty() ? summary_lines(report_, false) : Strings{};
    Strings warnings;
    for (const auto& outcome : report_.outcomes) {
      if (!only_.empty()) {
        if (!concerns(outcome.package) || memory_.chose_the_same(outcome)) continue;
        append(lines, package_lines(report_, outcome, false));
      }
      append(warnings, outcome.warnings);
      if (outcome.chosen) append(warnings, outcome.chosen->warnings);
    }
    for (const auto& line : lines) text += message("STATUS", line);
    if (only_.empty() && !memory_.kept_names().empty()) {
      text += message("STATUS",
                      "  remembered from the last configure: " + join(memory_.kept_names(), ", ") +
                          " (-DClusterDetect_REFRESH=ON forgets)");
    }
    add_once(warnings, stale_compiler());
    return warnings.empty() ? text : text + message("WARNING", join(warnings, "\n"));
  }

  // CMake keeps the compiler of the first configure, whatever the environment says now.
  [[nodiscard]] std::string stale_compiler() const {
    const std::string& compiler = report_.toolchain.compiler;
    for (const auto& left : memory_.left_prefixes()) {
      const Strings command = shell_words(inputs_.environment("CXX"));
      const std::string today = command.empty() ? "" : inputs_.program(command[0]);
      if (is_within(compiler, left) ||
          (is_within(today, report_.conda_prefix) && !inputs_.host().same_file(today, compiler))) {
        return "the environment changed, but this build directory keeps its compiler " + compiler +
               "; configure a fresh build directory";
      }
    }
    return {};
  }

  [[nodiscard]] std::string with_changes(const std::string& cause) const {
    return memory_.changes().empty() ? cause : cause + "; " + join(memory_.changes(), "; ");
  }

  // A user's entry is left alone, unless it says what they meant in a way that CMake would not
  // take.
  std::string update(const CacheEntry& entry) {
    if (inputs_.variable(entry.name).empty()) {
      return call("_clusterdetect_write",
                  {entry.name, entry.value, entry.type, with_changes(entry.cause)});
    }
    const std::string& typed = request_.at(entry.name);
    const bool needs_correction =
        entry.type == "BOOL"
            ? typed != trim(typed) || inputs_.switch_value(entry.name) != (entry.value == "ON")
            : entry.package != nullptr &&
                  has(report_.outcome(entry.package->key())->corrected_pins, entry.name);
    if (!needs_correction) return {};
    corrections_ += "if(NOT " + entry.name + " STREQUAL " + cmake_quote(entry.value) + ")\n" +
                    export_variable(entry.name, entry.value) + "endif()\n";
    return call("_clusterdetect_correct", {entry.name, entry.value});
  }

  std::string cache_updates() {
    std::string text;
    Strings written;
    Strings watched;
    for (const auto& package : all_packages()) {
      if (only_.empty()) add_once(watched, package.switch_name);
    }
    for (const auto& outcome : report_.outcomes) {
      if (!concerns(outcome.package)) continue;
      if (!outcome.package->derived_entries.empty() && memory_.chose_otherwise(outcome)) {
        text += call("_clusterdetect_forget_derived", {outcome.package->derived_entries});
      }
      for (const auto& entry : outcome.entry_names) watched.push_back(entry.name);
    }
    for (const auto& entry : report_.entries) {
      written.push_back(entry.name);
      if (concerns(entry.package)) text += update(entry);
    }
    for (const auto& name : split(inputs_.variable("ClusterDetect__WRITTEN"), ";")) {
      if (has(written, name) || (!only_.empty() && !has(watched, name))) continue;
      std::string cause = "no longer needed";
      for (const auto& outcome : report_.outcomes) {
        const auto is_named = [&name](const EntryName& entry) { return entry.name == name; };
        const auto& names = outcome.entry_names;
        if (!outcome.chosen && std::any_of(names.begin(), names.end(), is_named))
          cause = outcome.refusal.detail;
      }
      text += call("_clusterdetect_drop", {name, with_changes(cause)});
    }
    const auto is_users = [this](const std::string& name) {
      return !inputs_.variable(name).empty();
    };
    watched.erase(std::remove_if(watched.begin(), watched.end(), is_users), watched.end());
    return text + call("_clusterdetect_watch", watched) +
           call("set(ClusterDetect__MEMORY", {memory_.store(report_)}, " CACHE INTERNAL \"\"");
  }

  [[nodiscard]] std::string results() const {
    std::string text = corrections_ + export_variable("ClusterDetect_RUNTIME_DIRS",
                                                      join(report_.runtime_dirs, ";"));
    for (const auto& outcome : report_.outcomes) {
      const std::string start = "ClusterDetect_" + outcome.package->name;
      const Install install = outcome.chosen.value_or(Install{});
      text += export_variable(start + "_FOUND", outcome.chosen ? "TRUE" : "FALSE") +
              export_variable(start + "_VERSION", install.version) +
              export_variable(start + "_REASON", outcome.refusal.reason) +
              export_variable(start + "_FEATURES", join(install.features, ";"));
    }
    return text;
  }

  // For its Find module.
  static std::string details(const Outcome& outcome) {
    const Install install = outcome.chosen.value_or(Install{});
    Strings include_dirs = {install.include_dir};
    append(include_dirs, install.more_include_dirs);
    Strings libraries = {install.library};
    append(libraries, install.link_libraries);
    const Refusal& refusal = outcome.chosen ? outcome.unmet_wish : outcome.refusal;
    return export_variable("_cd_include_dirs", join(include_dirs, ";")) +
           export_variable("_cd_libraries", join(libraries, ";")) +
           export_variable("_cd_failure", refusal.reason.empty()
                                              ? ""
                                              : "\n" + indented(explain_refusal(outcome, refusal)));
  }

  // Runs when the project has had its say.
  [[nodiscard]] std::string final_steps() const {
    std::string text;
    for (const auto& repair : report_.repairs) {
      text += call("_clusterdetect_repair", {repair.target, join(repair.include_dirs, ";"),
                                             join(repair.link_libraries, ";")});
    }
    for (const auto& outcome : report_.outcomes) {
      for (const Install* rejected :
           outcome.chosen ? std::vector<const Install*>{} : outcome.candidates()) {
        for (const auto& entry : outcome.entry_names) {
          if (entry.role != "library" || rejected->library.empty()) continue;
          text +=
              "if(" + entry.name + " STREQUAL " + cmake_quote(rejected->library) + ")\n" +
              message("WARNING", "the project's own lookup set " + entry.name +
                                     " to a copy that was rejected: " + rejected->refusal.detail) +
              "endif()\n";
        }
      }
    }
    return text;
  }

  const Variables& request_;
  const Inputs& inputs_;
  const Memory& memory_;
  Report report_;
  std::string only_;  // set when asked again in one configure: a package, or "all" but no switch
  std::string corrections_;
};

}  // namespace

Variables parse_configure_request(std::string_view text) {
  Variables request;
  while (!text.empty()) {
    const auto record = text.substr(0, text.find(kEndOfRecord));
    const auto equals = record.find('=');
    if (equals != std::string_view::npos && equals + 1 < record.size()) {
      request[std::string(record.substr(0, equals))] = record.substr(equals + 1);
    }
    text.remove_prefix(std::min(record.size() + 1, text.size()));
  }
  return request;
}

std::string configure_request_template() {
  Strings names = input_names();
  append(names, {"ClusterDetect__MEMORY", "ClusterDetect__WRITTEN", "ClusterDetect__ONLY",
                 "ClusterDetect__ENV_USE_DISTRIBUTED"});
  std::string text;
  for (const auto& name : names) text += name + "=@" + name + "@" + kEndOfRecord;
  Strings defaults;
  for (const auto& profile : all_profiles()) {
    if (!profile.bundle.package.empty()) defaults.push_back(profile.bundle.system_switches[0]);
  }
  return "set(_cd_template [[" + text + "]])\nset(_cd_defaults " + join(defaults, " ") + ")\n";
}

std::string answer_configure_request(Host& host, const Variables& request) {
  try {
    const Memory memory(host, request);
    return Reply(request, Inputs(host, request, memory.environment()), memory).code();
  } catch (const InputError& error) {
    return message("FATAL_ERROR", error.what());
  }
}

}  // namespace clusterdetect
