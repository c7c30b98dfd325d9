// Lines of nccl.conf that do not do what they seem to.
#include <fmt/format.h>

#include "node/framework/registry.h"
#include "node/rdma/nccl_settings.h"

namespace clusterdetect {
namespace {

void judge_conf_file(Verdict& verdict, const NcclConfFile& file) {
  std::map<std::string, NcclConfLine> first_lines;
  bool has_returns = false;
  for (const auto& line : file.lines) {
    const auto start = line.name.find("NCCL_");
    if (start == std::string::npos || contains(line.name, "#")) continue;
    has_returns |= line.ends_in_return;
    const std::string place = fmt::format("{}, line {}: ", file.path, line.number);
    const auto prefix = std::string_view(line.name).substr(0, start);
    if (line.name.find_first_of(" \t") != std::string::npos || prefix == "\xEF\xBB\xBF") {
      verdict.warn(
          fmt::format("{}NCCL ignores it, because it takes '{}' for the name", place, line.name));
      continue;
    }
    const NcclConfLine& first = first_lines.try_emplace(line.name, line).first->second;
    if (first.value != line.value) {
      verdict.warn(fmt::format("{}NCCL ignores it, because line {} sets {} first", place,
                               first.number, line.name),
                   "keep one line for each name");
    } else if (starts_with(line.value, "\"") || starts_with(line.value, "'")) {
      verdict.warn(place + "NCCL takes the quotes as part of the value");
    }
  }
  if (has_returns) {
    verdict.warn(
        file.path + " has Windows line ends, which NCCL before 2.30 takes as part of each value",
        "save the file with Unix line ends");
  }
}

Verdict judge_conf(const NcclSettings& settings) {
  Verdict verdict;
  if (!settings.unreadable_file.empty()) {
    verdict.warn(
        fmt::format("NCCL_CONF_FILE names {}, which cannot be read", settings.unreadable_file),
        "correct or unset NCCL_CONF_FILE");
  }
  if (!settings.disputed_file.empty()) {
    verdict.warn(
        fmt::format("HOME is not the account's home directory, so not every NCCL reads {}: "
                    "releases before 2.30 ignore HOME",
                    settings.disputed_file),
        "export NCCL_CONF_FILE=" + settings.disputed_file);
  }
  for (const auto& file : settings.files) judge_conf_file(verdict, file);
  if (!verdict.findings.empty()) return verdict;
  for (const auto& file : settings.files)
    verdict.pass("NCCL reads " + file.path + " as it is written");
  return settings.files.empty() ? skipped("there is no nccl.conf") : verdict;
}

}  // namespace

Checks nccl_conf_checks() {
  return {make_check("nccl.conf", "NCCL reads each line of nccl.conf as it is meant",
                     "write NAME=value at the start of the line, without export, blanks or quotes",
                     judge_conf)};
}

}  // namespace clusterdetect
