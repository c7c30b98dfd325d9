#include "node/cluster/stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>

#include "node/cluster/host_ranges.h"
#include "node/framework/reading.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

constexpr std::string_view kStart = "@cd1 ";
constexpr std::size_t kPieceSize = 400;  // two frames fit srun's buffer of 1 KB
constexpr std::uint64_t kMostPieces = 16384;
constexpr std::size_t kLongestLine = 65536;
constexpr std::size_t kMostLauncherMessages = 8;

std::string checksum(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", crc.checksum());
}

std::string frames(const std::string& sender, std::size_t index, std::size_t count,
                   std::string_view piece) {
  const std::string body = fmt::format("{} {} {} {}", sender, index, count, piece);
  const std::string frame = fmt::format("{}{} {}@\n", kStart, checksum(body), body);
  return frame + frame + frame;
}

std::string encode(std::string_view text) {
  return percent_encode(text, "@\n\t");
}

std::string_view take_word(std::string_view& text) {
  const auto word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

}  // namespace

std::string greeting_frames(const std::string& sender, std::string_view greeting) {
  return frames(sender, 0, 0, encode(greeting).substr(0, kPieceSize));
}

Strings report_frames(const std::string& sender, std::string_view report) {
  const std::string text = encode(report);
  const std::size_t count = (text.size() + kPieceSize - 1) / kPieceSize;
  Strings all;
  for (std::size_t i = 0; i < count; ++i) {
    all.push_back(
        frames(sender, i + 1, count, std::string_view(text).substr(i * kPieceSize, kPieceSize)));
  }
  return all;
}

bool StreamReader::feed(std::string_view bytes) {
  bool is_new = false;
  while (!bytes.empty()) {
    const auto part = bytes.substr(0, std::min(bytes.find('\n'), kLongestLine));
    line_ += part;
    bytes.remove_prefix(part.size());
    const bool ends = starts_with(bytes, "\n");
    if (ends) bytes.remove_prefix(1);
    if (ends || line_.size() >= kLongestLine) is_new |= end_line();
  }
  return is_new;
}

// Tries each start mark in the line, since a launcher may have joined pieces of several nodes.
// A line of words that holds no part of a frame is a message of the launcher.
bool StreamReader::end_line() {
  const std::string_view line = line_;
  bool is_new = false;
  for (auto at = line.find(kStart); at != std::string_view::npos; at = line.find(kStart, at + 1)) {
    const auto rest = line.substr(at + kStart.size());
    is_new |= take_frame(rest.substr(0, rest.find('@')), line.substr(0, at));
  }
  idle_size_ = is_new ? 0 : idle_size_ + line.size() + 1;
  const bool is_part_of_frame = contains(line, kStart) || ends_with(trim(line), "@");
  if (!is_part_of_frame && lower(line) != upper(line)) {
    if (launcher_messages_.size() == kMostLauncherMessages)
      launcher_messages_.erase(launcher_messages_.begin());
    launcher_messages_.push_back(printable(trim(line).substr(0, 200)));
  }
  line_.clear();
  return is_new;
}

// Files an intact frame under its sender, and joins the report once every piece is there.
// False for a damaged frame and for a further copy of one.
bool StreamReader::take_frame(std::string_view frame, std::string_view label) {
  const auto claimed = take_word(frame);
  if (claimed != checksum(frame)) return false;
  const std::string name(take_word(frame));
  const auto index = whole_number(take_word(frame));
  const auto count = whole_number(take_word(frame));
  if (!index || !count || *index > *count || *count > kMostPieces) return false;
  if (senders_.size() == kMostNodes && senders_.count(name) == 0) return false;
  Sender& sender = senders_[name];
  if (sender.label.empty()) sender.label = printable(trim(label).substr(0, 256));
  if (*index == 0) {
    if (!sender.greeting.empty()) return false;
    sender.greeting = percent_decode(frame);
    return !frame.empty();
  }
  if (!sender.report.empty() || !sender.pieces.emplace(*index, frame).second) return false;
  if (sender.pieces.size() == *count) {
    std::string text;
    for (const auto& [number, piece] : sender.pieces) text += piece;
    sender.report = percent_decode(text);
    sender.pieces.clear();
  }
  return true;
}

}  // namespace clusterdetect
