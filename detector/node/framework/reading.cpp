#include "node/framework/reading.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "core/base/path.h"
#include "core/binary/architecture.h"
#include "node/framework/wording.h"

namespace clusterdetect {

std::string read_value(Host& host, const std::string& path) {
  return std::string(trim(host.read_text(path).value_or("")));
}

std::string env_value(Host& host, const std::string& name) {
  return std::string(trim(host.env(name).value_or("")));
}

bool exists(Host& host, const std::string& path) {
  const FileKind kind = host.stat(path).kind;
  return kind != FileKind::kAbsent && kind != FileKind::kBrokenLink;
}

Variables parse_assignments(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (starts_with(text, kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Variables values;
  for (const std::string_view line : split(text, "\n")) {
    const auto equals = line.find('=');
    if (line[0] == '#' || equals == std::string_view::npos) continue;
    values[std::string(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
  }
  return values;
}

bool contains_any(std::string_view text, const Strings& parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](const std::string& part) { return contains(text, part); });
}

std::optional<std::uint64_t> whole_number(std::string_view text) {
  if (text.find_first_not_of("0123456789") != std::string_view::npos) return {};
  return leading_number(text);
}

double leading_amount(std::string_view text) {
  return std::strtod(leading_version(text.substr(0, 20)).c_str(), nullptr);
}

std::string host_name(Host& host) {
  const std::string name = read_value(host, "/proc/sys/kernel/hostname");
  return printable(name.empty() ? read_value(host, "/etc/hostname") : name);
}

std::string current_time(Host& host) {
  const auto now = [](const Machine&) {
    return Fact{fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)))};
  };
  return join(host.ask("time", now), "");
}

std::optional<Space> read_space(Host& host, const std::string& path) {
  const Fact& fact = host.ask("space " + path, [&](const Machine& machine) {
    struct statvfs status {};
    if (::statvfs(machine.local_path(path).c_str(), &status) != 0) return Fact{};
    return Fact{std::to_string(status.f_blocks * status.f_frsize),
                std::to_string(status.f_bavail * status.f_frsize),
                (status.f_flag & ST_RDONLY) != 0 ? "read-only" : ""};
  });
  if (fact.size() != 3) return {};
  return Space{leading_number(fact[0]).value_or(0), leading_number(fact[1]).value_or(0),
               !fact[2].empty()};
}

Loader native_loader(Host& host) {
  return {host, current_loader_settings(host, architecture_named(host.processor()))};
}

std::string find_tool(Host& host, const std::string& name, const Strings& also) {
  if (contains(name, "/")) return host.is_program(name) ? name : "";
  Strings directories = split(env_value(host, "PATH"), ":");
  append(directories, also);
  for (const auto& directory : directories) {
    std::string path = join_path(directory, name);
    if (host.is_program(path)) return path;
  }
  return {};
}

std::string ToolRun::complaint() const {
  const std::string words = has_exited() ? first_words(finished.output) : "";
  return fmt::format("`{}` {}{}{}", name, finished.ending(), words.empty() ? "" : ": ", words);
}

std::string ToolRun::not_understood() const {
  return fmt::format("`{}` printed nothing that can be understood: '{}'", name,
                     first_words(finished.output));
}

ToolRun run_tool(Gatherer& gatherer, Strings words, const Strings& also, std::size_t output_limit) {
  Host& host = gatherer.host();
  ToolRun run{join(words, " "), {}, {}};
  const std::string name = words.at(0);
  if (host.is_rooted()) {
    run.why_not = name + " is not run under --root";
    return run;
  }
  words[0] = find_tool(host, name, also);
  if (words[0].empty()) {
    run.why_not = name + (contains(name, "/") ? " is not a program" : " is not on PATH");
  } else {
    run.finished = ask_command(host, {words, gatherer.time_left(), output_limit});
  }
  return run;
}

}  // namespace clusterdetect
