#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/host/machine.h"

namespace clusterdetect {

// From mildest to worst.
enum class Status { kSkip, kPass, kWarn, kError, kFail };

const char* status_word(Status status);
std::optional<Status> parse_status(std::string_view word);
inline bool is_failure(Status status) {
  return status >= Status::kError;
}

struct Finding {
  Status status = Status::kPass;
  std::string text;
  std::string fix;  // empty: the check's general one
};

using Numbers = std::vector<std::uint64_t>;
using Cell = std::variant<std::string, std::uint64_t, double, Numbers>;

// Figures by device: a table for people, a list of objects in JSON.
struct Table {
  Strings columns;
  std::vector<std::vector<Cell>> rows;
};

// What one check concluded. Its status is that of its worst finding.
struct Verdict {
  std::vector<Finding> findings;
  Table table;
  // What should be alike on alike nodes, for `compare`: no addresses, counters or free space.
  Variables traits;
  std::string raw_output;                    // the tail of what a tool printed
  std::map<std::string, Table> json_tables;  // too long for the text; by their keys in JSON
  bool is_unseen = false;                    // it applies here, but this process may not look

  Verdict& add(Status status, std::string text, std::string fix = {});
  Verdict& pass(std::string text) { return add(Status::kPass, std::move(text)); }
  Verdict& warn(std::string text, std::string fix = {}) {
    return add(Status::kWarn, std::move(text), std::move(fix));
  }
  Verdict& fail(std::string text, std::string fix = {}) {
    return add(Status::kFail, std::move(text), std::move(fix));
  }
  Verdict& error(std::string text, std::string fix = {}) {
    return add(Status::kError, std::move(text), std::move(fix));
  }
  // Information that does not change the status.
  Verdict& note(std::string text) { return add(Status::kSkip, std::move(text)); }
  // A note on what this process may not look at. A skip with one is never folded away.
  Verdict& unseen(std::string text);
  // Makes warnings of failures.
  Verdict& soften();
  [[nodiscard]] Status status() const;
};

Verdict skipped(std::string why);

}  // namespace clusterdetect
