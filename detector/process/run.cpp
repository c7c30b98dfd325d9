#include "process/run.h"

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <utility>

namespace clusterdetect {
namespace {

using How = Finished::How;

// Captures hold these words.
constexpr std::array<std::pair<How, std::string_view>, 5> kCapturedWords = {{
    {How::kExited, "exited"},
    {How::kSignalled, "signalled"},
    {How::kTimedOut, "timed-out"},
    {How::kTooMuchOutput, "too-much-output"},
    {How::kNotStarted, "not-started"},
}};

Fact encode_result(const Finished& result) {
  Fact fact;
  for (const auto& [how, word] : kCapturedWords) {
    if (how == result.how) fact = {std::string(word), std::to_string(result.code), result.output};
  }
  return fact;
}

Finished decode_result(const Fact& fact) {
  for (const auto& [how, word] : kCapturedWords) {
    if (fact.size() != 3 || fact[0] != word) continue;
    return {how, static_cast<int>(leading_number(fact[1]).value_or(0)), fact[2]};
  }
  return {How::kNotStarted, 0, "the capture does not hold its output"};
}

}  // namespace

std::string Finished::ending() const {
  switch (how) {
    case How::kExited:
      return fmt::format("exited with status {}", code);
    case How::kSignalled:
      return fmt::format("was ended by signal {} ({})", code, ::strsignal(code));
    case How::kTimedOut:
      return "timed out and was stopped";
    case How::kTooMuchOutput:
      return "printed too much output and was stopped";
    case How::kNotStarted:
      break;
  }
  return "could not be started: " + output;
}

Finished ask_command(Host& host, const Command& command) {
  std::string question = "run";
  for (const auto& word : command.words) question += " " + percent_encode(word, " \t\n");
  return decode_result(host.ask(question, [&](const Machine& machine) {
    if (!machine.is_rooted()) return encode_result(run_command(command));
    return encode_result({How::kNotStarted, 0, "no process is started under --root"});
  }));
}

}  // namespace clusterdetect
