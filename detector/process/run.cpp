#include "process/run.h"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <utility>

namespace clusterdetect {
namespace {

using Termination = CommandResult::Termination;

// Captures hold these words.
constexpr std::array<std::pair<Termination, std::string_view>, 5> kCapturedWords = {{
    {Termination::kExited, "exited"},
    {Termination::kSignalled, "signalled"},
    {Termination::kTimedOut, "timed-out"},
    {Termination::kTooMuchOutput, "too-much-output"},
    {Termination::kNotStarted, "not-started"},
}};

Fact encode_result(const CommandResult& result) {
  Fact fact;
  for (const auto& [termination, word] : kCapturedWords) {
    if (termination == result.termination)
      fact = {std::string(word), std::to_string(result.code), result.output};
  }
  return fact;
}

CommandResult decode_result(const Fact& fact) {
  for (const auto& [termination, word] : kCapturedWords) {
    if (fact.size() != 3 || fact[0] != word) continue;
    return {termination, static_cast<int>(leading_number(fact[1]).value_or(0)), fact[2]};
  }
  return {Termination::kNotStarted, 0, "the capture does not hold its output"};
}

}  // namespace

std::string CommandResult::ending() const {
  switch (termination) {
    case Termination::kExited:
      return fmt::format("exited with status {}", code);
    case Termination::kSignalled:
      return fmt::format("was ended by signal {} ({})", code, ::strsignal(code));
    case Termination::kTimedOut:
      return "timed out and was stopped";
    case Termination::kTooMuchOutput:
      return "printed too much output and was stopped";
    case Termination::kNotStarted:
      break;
  }
  return "could not be started: " + output;
}

CommandResult ask_command(Host& host, const Command& command) {
  std::string question = "run";
  for (const auto& word : command.words) question += " " + percent_encode(word, " \t\n");
  return decode_result(host.ask(question, [&](const Machine& machine) {
    if (!machine.is_rooted()) return encode_result(run_command(command));
    return encode_result({Termination::kNotStarted, 0, "no process is started under --root"});
  }));
}

}  // namespace clusterdetect
