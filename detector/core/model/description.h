// The syntax that .package and .profile files share: `Key: value` lines with # comments.
// docs/catalog.md is the reference.
#pragma once

#include <map>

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
  Strings list(const std::string& key, Spelling spelling);
  std::vector<Strings> rows(const std::string& key, Spelling spelling);
  std::string word(const std::string& key, Spelling spelling);
  std::string text(const std::string& key);
  bool flag(const std::string& key);

  void finish(const Strings& required_keys) const;
  // Blames the key's line, or the first line if the key is absent.
  [[noreturn]] void fail(const std::string& key, const std::string& problem) const;

 private:
  struct Line {
    std::string place;  // file:line
    std::string key;    // as typed
    std::string value;
  };
  struct Field {
    std::vector<Line> lines;
    bool is_known = false;
  };
  const std::vector<Line>& take(const std::string& key);

  std::string path_;
  std::map<std::string, Field> fields_;
};

}  // namespace clusterdetect
