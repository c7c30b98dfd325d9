// The syntax that .package and .profile files share: `Key: value` lines with # comments.
// docs/catalog.md is the reference.
#pragma once

#include <functional>
#include <memory>

#include "core/base/text.h"

namespace clusterdetect {

struct DescriptionFile {
  std::string path;
  std::string text;
};

// What the words of a value may be made of. They end up in CMake code, C code and patterns.
enum class Spelling {
  kName,        // of a package or a variable: letters, digits, _ and -
  kWord,        // also . and +
  kPattern,     // of a file or a symbol: also / * ? [ ]
  kAssignment,  // a word, or words around = or ::
  kPath,        // anything; quotes keep blanks
};

// The keys of one file. Its reader takes each key that it knows, and finish() refuses the rest.
// Every mistake is an InputError that starts with file:line.
class Description {
 public:
  explicit Description(const DescriptionFile& file);

  // Takes over the keys that only `base` has.
  void amend(const Description& base);

  // These give nothing for a key that is absent. A list may be continued by repeating its key.
  Strings list(std::string_view key, Spelling spelling);
  std::vector<Strings> rows(std::string_view key, Spelling spelling);
  std::string word(std::string_view key, Spelling spelling);
  std::string text(std::string_view key);
  bool flag(std::string_view key);

  void finish(const Strings& required_keys) const;
  // Blames the key's line, or the first line if the key is absent.
  [[noreturn]] void fail(std::string_view key, const std::string& problem) const;

 private:
  struct Line {
    std::shared_ptr<const DescriptionFile> file;  // which the views are into
    std::size_t number = 0;
    std::string_view key, value;
    std::uint64_t code = 0;  // the same for all spellings of the key
    bool is_known = false;

    [[nodiscard]] std::string place() const { return file->path + ":" + std::to_string(number); }
  };
  static void add_words(const Line& line, std::string_view key, Spelling spelling, Strings& words);
  void take(std::string_view key, const std::function<void(const Line&)>& read);

  std::string path_;
  std::vector<Line> lines_;
};

}  // namespace clusterdetect
