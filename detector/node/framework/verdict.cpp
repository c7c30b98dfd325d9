#include "node/framework/verdict.h"

#include <algorithm>
#include <array>

namespace clusterdetect {

const char* status_word(Status status) {
  constexpr std::array kWords = {"skip", "pass", "warn", "error", "fail"};
  return kWords.at(static_cast<std::size_t>(status));
}

Verdict& Verdict::add(Status status, std::string text, std::string fix) {
  findings.push_back({status, std::move(text), std::move(fix)});
  return *this;
}

Verdict& Verdict::unseen(std::string text) {
  is_unseen = true;
  return note(std::move(text));
}

Verdict& Verdict::soften() {
  for (auto& finding : findings) {
    if (finding.status == Status::kFail) finding.status = Status::kWarn;
  }
  return *this;
}

Status Verdict::status() const {
  Status worst = Status::kSkip;
  for (const auto& finding : findings) worst = std::max(worst, finding.status);
  return worst;
}

Verdict skipped(std::string why) {
  return Verdict().note(std::move(why));
}

}  // namespace clusterdetect
