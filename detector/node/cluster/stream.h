// Reports on their way through a launcher's output.
//
// A launcher forwards what it reads in pieces of a few KB, cuts lines where a piece ends, mixes
// the pieces of all nodes and adds text of its own. So a report travels in short frames,
//
//     @cd1 CHECKSUM SENDER INDEX COUNT TEXT@
//
// and each is written three times in a row. A launcher cuts where its buffer is full, and on a busy
// node its next read can be short and cut the second copy too.
// Frame 0 is a greeting, sent before the work, which names a node that is not heard of again.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/base/text.h"

namespace clusterdetect {

// Each string is to go out in one write. `sender` is a word that no other node uses.
std::string greeting_frames(const std::string& sender, std::string_view greeting);
Strings report_frames(const std::string& sender, std::string_view report);

struct Sender {
  std::string label;  // what the launcher put before its lines, such as pdsh's "gpu17:"
  std::string greeting;
  std::string report;  // empty until it is whole
  std::map<std::uint64_t, std::string> pieces;
};

class StreamReader {
 public:
  // Takes the output in pieces of any size. True if one held a new frame.
  bool feed(std::string_view bytes);

  [[nodiscard]] const std::map<std::string, Sender>& senders() const { return senders_; }
  // The launcher's last few lines of its own.
  [[nodiscard]] const Strings& launcher_messages() const { return launcher_messages_; }
  // How many bytes have come since the last new frame.
  [[nodiscard]] std::size_t idle_size() const { return idle_size_; }

 private:
  bool end_line();
  bool take_frame(std::string_view frame, std::string_view label);

  std::string line_;
  std::map<std::string, Sender> senders_;
  Strings launcher_messages_;
  std::size_t idle_size_ = 0;
};

}  // namespace clusterdetect
