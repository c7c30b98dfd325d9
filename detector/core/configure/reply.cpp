#include "core/configure/reply.h"

#include <algorithm>
#include <ctime>

#include "core/base/error.h"
#include "core/base/path.h"
#include "core/host/watchdog.h"
#include "core/render/cmake.h"
#include "core/resolve/headers.h"
#include "core/resolve/run_path.h"

namespace clusterdetect {
namespace {

std::string call_of(const std::string& function, const Strings& arguments) {
  std::string code = "_clusterdetect_" + function + "(";
  for (const auto& argument : arguments) code += " " + cmake_quote(argument);
  return code + ")\n";
}

bool was_dropped(const Report& report, const CacheEntry& entry) {
  const auto& dropped = report.outcome(entry.package->key())->dropped_pins;
  return std::any_of(dropped.begin(), dropped.end(),
                     [&entry](const Setting& pin) { return pin.name == entry.name; });
}

}  // namespace

void Reply::call(const std::string& function, const Strings& arguments) {
  code_ += call_of(function, arguments);
}

void Reply::say(const Strings& lines) {
  for (const auto& line : lines) call("say", {line});
}

void Reply::warn(const Strings& warnings) {
  if (!warnings.empty()) call("report", {"WARNING", join(warnings, "\n")});
}

void Reply::fail(const Strings& errors) {
  if (!errors.empty()) code_ += failure_reply(join(errors, "\n"));
}

std::string Reply::with_changes(const std::string& cause) const {
  const Strings& changes = settings_.memory.changes();
  return changes.empty() ? cause : cause + "; " + join(changes, "; ");
}

// A user's entry is left alone, unless it says what they meant in a way that CMake would not take.
void Reply::write_entry(const Report& report, const CacheEntry& entry) {
  const Inputs& inputs = settings_.inputs;
  const auto given = inputs.given(entry.name);
  const bool is_switch = entry.type == EntryType::kBool;
  const bool is_set = given && !given->from_environment;
  const bool is_overruled =
      is_set && is_switch && parse_switch(given->value) != (entry.value == "ON");
  if (!is_set || (is_overruled && given->owner != Owner::kUser) ||
      (entry.package != nullptr && was_dropped(report, entry))) {
    return call("write", {entry.package != nullptr ? entry.package->name : "", entry.name,
                          entry.value, word_for(entry.type), with_changes(entry.cause)});
  }
  const std::string& typed = settings_.variables.at(entry.name);
  if (is_switch ? is_overruled || typed != trim(typed)
                : entry.package != nullptr &&
                      has(report.outcome(entry.package->key())->corrected_pins, entry.name)) {
    call("correct", {entry.name, entry.value});
  }
}

void Reply::write_entries(const Report& report) {
  for (const auto& outcome : report.outcomes) {
    Strings withdrawal = {
        outcome.package->name,
        with_changes(outcome.chosen ? "no longer needed" : outcome.refusal.detail)};
    for (const auto& entry : outcome.package->entries) {
      if (!outcome.chosen) withdrawal.push_back(entry.name);
    }
    // At a configure's first question there is nothing to take back yet.
    if (!outcome.chosen || settings_.inputs.variable("ClusterDetect__OCCASION") == "later")
      call("withdraw", withdrawal);
    for (const auto& pin : outcome.dropped_pins) {
      if (!pin.from_environment) call("discard", {pin.name});
    }
  }
  for (const auto& entry : report.entries) write_entry(report, entry);
}

void Reply::write_switches(const Report& report) {
  for (const auto& entry : report.entries) {
    if (entry.type == EntryType::kBool) write_entry(report, entry);
  }
}

// Package managers keep a file's own time, so only its directory shows that it is new.
void Reply::depend_on(const Package& package, const Install& install) {
  if (install.is_in_compiler) return;
  const std::string header = join_path(install.include_dir, package.header);
  Strings files;
  for (const auto& file : {header, parent_of(header), install.library}) {
    // A time in the future would make the build configure for ever. Not every generator quotes.
    if (settings_.inputs.host().modified_at(file) <=
            static_cast<std::uint64_t>(std::time(nullptr)) &&
        file.find_first_of("|\"$#\t") == std::string::npos) {
      files.push_back(file);
    }
  }
  call("depend_on", {join(files, ";")});
}

void Reply::refresh_derived_entries(const Outcome& outcome) {
  const Package& package = *outcome.package;
  call("refresh_derived",
       {package.name,
        outcome.chosen ? fingerprint_of(settings_.inputs.host(), package, *outcome.chosen)
                       : word_for(outcome.refusal.reason),
        outcome.chosen ? outcome.chosen->library : ""});
}

void Reply::prepare_for_config(const std::string& name, const Package& package,
                               const Install& install) {
  const std::string prefix =
      !package.is_library() && !is_system_prefix(install.prefix) ? install.prefix : "";
  const std::string runtime = join(own_runtime_of(install), ";");
  if (!prefix.empty() || !runtime.empty()) call("prepare_for_config", {name, prefix, runtime});
}

void Reply::provide_files(const Package& package, const Install& install) {
  if (const auto file =
          install.first_run_path.empty() ? std::nullopt : driver_file_for(settings_.inputs)) {
    for (const auto& directory : install.first_run_path)
      call("extend_file", {file->path, file->start, file->words_for(directory), file->end});
  }
  if (install.header_view.empty()) return;
  Host& host = settings_.inputs.host();
  for (const auto& name : header_names(host, package, install.include_dir)) {
    const std::string header = join_path(install.include_dir, name);
    const std::string link = join_path(install.header_view, name);
    if (host.read_link(link) != header) call("link_file", {header, link});
  }
}

void Reply::remember(const Report& report) {
  call("remember", {settings_.memory.store(report)});
}

std::string failure_reply(const std::string& error) {
  return call_of("report", {"FATAL_ERROR", error});
}

std::string watched_reply(Host& host, const Variables& request,
                          const std::function<std::string()>& answer) {
  const auto known = request.find("ClusterDetect__SKIPPED_MOUNTS");
  for (const auto& mount : known == request.end() ? Strings{} : split(known->second, ";"))
    host.skip_mount(mount);
  std::string reply;
  try {
    reply = watched(host, answer);
  } catch (const InputError& error) {
    reply = failure_reply(error.what());
  }
  std::string before;
  for (const auto& warning : mount_warnings(host))
    before += call_of("report", {"WARNING", warning});
  if (!before.empty()) before += call_of("skip_mounts", {join(host.skipped_mounts(), ";")});
  return before + reply;
}

std::string fingerprint_of(Host& host, const Package& package, const Install& install) {
  std::string facts = install.version;
  Strings files = {join_path(install.include_dir, package.header), install.library};
  // Only the C wrapper: the others come and go with the languages.
  if (install.programs.count(Role::kCWrapper) > 0)
    files.push_back(install.programs.at(Role::kCWrapper));
  for (const auto& file : files)
    facts += " " + file + " " + host.real_path(file) + " " + std::to_string(host.modified_at(file));
  return short_hash(facts);
}

}  // namespace clusterdetect
