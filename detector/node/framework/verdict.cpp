#include "node/framework/verdict.h"

#include <algorithm>

namespace clusterdetect {

const char* status_word(Status status) {
  switch (status) {
    case Status::kSkip:
      return "skip";
    case Status::kPass:
      return "pass";
    case Status::kWarn:
      return "warn";
    case Status::kError:
      return "error";
    case Status::kFail:
      break;
  }
  return "fail";
}

std::optional<Status> parse_status(std::string_view word) {
  for (const Status status :
       {Status::kSkip, Status::kPass, Status::kWarn, Status::kError, Status::kFail}) {
    if (word == status_word(status)) return status;
  }
  return {};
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
