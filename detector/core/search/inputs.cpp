#include "core/search/inputs.h"

#include "core/base/error.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

std::string cleaned(std::string_view value) {
  value = trim(value);
  return value == "NOTFOUND" || ends_with(value, "-NOTFOUND") ? "" : std::string(value);
}

}  // namespace

std::optional<bool> parse_switch(const std::string& value) {
  const std::string word = " " + upper(value) + " ";
  if (contains(value, " ")) return {};
  if (contains(" ON 1 YES TRUE Y ", word)) return true;
  if (contains(" OFF 0 NO FALSE N ", word)) return false;
  return {};
}

std::string Setting::describe() const {
  return name + "=" + value + (from_environment ? " in the environment" : "");
}

Inputs::Inputs(Host& host, Variables variables, Variables remembered)
    : host_(host),
      variables_(std::move(variables)),
      remembered_(std::move(remembered)),
      projects_(split(variable("ClusterDetect__PROJECTS"), ";")),
      inherited_(split(variable("ClusterDetect__INHERITED"), ";")) {}

std::string Inputs::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? "" : cleaned(found->second);
}

std::string Inputs::environment(const std::string& name) const {
  const auto found = remembered_.find(name);
  return cleaned(found == remembered_.end() ? host_.env(name).value_or("") : found->second);
}

std::vector<Setting> Inputs::all_given(const std::string& name) const {
  std::vector<Setting> all;
  if (auto value = variable(name); !value.empty()) {
    const Owner owner = has(inherited_, name)  ? Owner::kInherited
                        : has(projects_, name) ? Owner::kProject
                                               : Owner::kUser;
    all.push_back({name, value, false, owner});
  }
  if (auto value = environment(name); !value.empty()) {
    const bool is_absent = trim(host_.env(name).value_or("")).empty();
    all.push_back({name, value, true, is_absent ? Owner::kInherited : Owner::kUser});
  }
  return all;
}

std::optional<Setting> Inputs::given(const std::string& name) const {
  auto all = all_given(name);
  if (all.empty()) return {};
  return std::move(all[0]);
}

std::string Inputs::value(const std::string& name) const {
  return given(name).value_or(Setting{}).value;
}

std::optional<Setting> Inputs::switch_setting(const std::string& name) const {
  auto all = all_given(name);
  if (all.empty()) return {};
  return std::move(all[0].owner != Owner::kUser && all.back().owner == Owner::kUser ? all.back()
                                                                                    : all[0]);
}

std::optional<bool> Inputs::switch_value(const std::string& name) const {
  const auto setting = switch_setting(name);
  if (!setting) return {};
  if (const auto on = parse_switch(setting->value); on || setting->owner != Owner::kUser) return on;
  throw InputError(setting->describe() +
                   " is neither on (ON, 1, YES, TRUE, Y) nor off (OFF, 0, NO, FALSE, N)");
}

bool Inputs::cmake_flag(const std::string& name, bool otherwise) const {
  const std::string text = variable(name);
  return text.empty() ? otherwise : parse_switch(text).value_or(upper(text) != "IGNORE");
}

std::string Inputs::path(std::string_view typed) const {
  typed = trim(typed);
  if (typed.size() > 1 && typed[0] == typed.back() && (typed[0] == '"' || typed[0] == '\'')) {
    typed = typed.substr(1, typed.size() - 2);
  }
  std::string result(typed);
  if (result.empty()) return result;
  if (result == "~" || starts_with(result, "~/")) result.replace(0, 1, environment("HOME"));
  if (!starts_with(result, "/")) {
    // CMake runs us in the build tree, but the user typed the path somewhere else.
    const std::string started_in = variable("ClusterDetect__STARTED_IN");
    const std::string relative = result;
    result = join_path(started_in.empty() ? host_.working_directory() : started_in, relative);
    for (const auto& base : {environment("PWD"), variable("CMAKE_SOURCE_DIR")}) {
      if (!started_in.empty() && !base.empty() && host_.stat(result).kind == FileKind::kAbsent &&
          host_.stat(join_path(base, relative)).kind != FileKind::kAbsent) {
        result = join_path(base, relative);
      }
    }
  }
  result = tidy_path(result);
  const auto last_up = (result + "/").rfind("/../");
  if (last_up == std::string::npos) return result;
  return join_path(host_.real_path(result.substr(0, last_up + 3)), result.substr(last_up + 3));
}

Strings Inputs::paths(std::string_view list, std::string_view separators) const {
  // One directory with a separator in its name is refused later, by that name.
  if (list.find_first_of(separators) != std::string_view::npos && starts_with(list, "/") &&
      list.size() < 4096 && !contains(list, ":/") && !contains(list, ";/") &&
      host_.stat(std::string(list)).kind != FileKind::kAbsent) {
    return {path(list)};
  }
  Strings result = split(list, separators);
  for (auto& entry : result) entry = path(entry);
  return result;
}

std::string Inputs::program(const std::string& name) const {
  if (contains(name, "/")) return host_.is_program(path(name)) ? path(name) : "";
  for (const auto& directory : paths(environment("PATH"), ":")) {
    std::string candidate = join_path(directory, name);
    if (host_.is_directory(directory) && host_.is_program(candidate)) return candidate;
  }
  return {};
}

}  // namespace clusterdetect
