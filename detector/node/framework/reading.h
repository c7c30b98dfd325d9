// Ways to read a node that several subjects share.
#pragma once

#include <optional>
#include <string>

#include "core/binary/loader.h"
#include "node/framework/gatherer.h"
#include "node/framework/verdict.h"
#include "process/run.h"

namespace clusterdetect {

// Trimmed; empty if there is none.
std::string read_value(Host& host, const std::string& path);
std::string env_value(Host& host, const std::string& name);
bool exists(Host& host, const std::string& path);
// The NAME=VALUE lines of a file. The last of a name stands.
Variables parse_assignments(std::string_view text);
bool contains_any(std::string_view text, const Strings& parts);
// A number that is the whole text.
std::optional<std::uint64_t> whole_number(std::string_view text);
// The number that the text starts with, such as 26.562; 0 if none.
double leading_amount(std::string_view text);
// As the kernel has it. Empty for a tree that does not tell.
std::string host_name(Host& host);
// In UTC, as RFC 3339 writes it. A replay gives the time of its capture, if that holds one.
std::string current_time(Host& host);

struct Space {
  std::uint64_t size = 0;
  std::uint64_t free = 0;
  bool is_read_only = false;
};
std::optional<Space> read_space(Host& host, const std::string& path);

// The loader as a program that is started from here would meet it.
Loader native_loader(Host& host);

// On PATH, else in `also`. Empty if there is none. Unlike Inputs::program it keeps the path as it
// is spelled, which is the name under which captures hold the tool's output.
std::string find_tool(Host& host, const std::string& name, const Strings& also = {});

// One call of a vendor's tool.
struct ToolRun {
  std::string name;     // "nvidia-smi nvlink -s"
  std::string why_not;  // why it was not run; empty if it was
  CommandResult finished;

  [[nodiscard]] bool was_run() const { return why_not.empty(); }
  // It came to an end by itself, so its output is whole.
  [[nodiscard]] bool has_exited() const {
    return finished.termination == CommandResult::Termination::kExited;
  }
  // It does not know the question, or the device cannot answer it: nvidia-smi's 2 and 3.
  [[nodiscard]] bool has_declined() const {
    return has_exited() && (finished.code == 2 || finished.code == 3);
  }
  // How it ended, and its first words.
  [[nodiscard]] std::string complaint() const;
  // Says that it succeeded with output that we cannot read.
  [[nodiscard]] std::string not_understood() const;
};

// `words` begin with the tool's name.
ToolRun run_tool(Gatherer& gatherer, Strings words, const Strings& also = {},
                 std::size_t output_limit = Host::kTextLimit);

}  // namespace clusterdetect
