// Resolves undefined symbols among a set of files, as the linker or the loader would.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "core/binary/loader.h"
#include "core/binary/symbol_table.h"

namespace clusterdetect {

struct Unresolved {
  std::string importer;  // a path
  std::string member;    // of an archive
  std::string symbol;
  std::string version;  // may be empty
  std::string library;  // the SONAME that had this version, or see below

  // The file `library` has the symbol, but it is an archive that ld has passed by then, or a shared
  // library that is not on the link line.
  [[nodiscard]] bool is_out_of_reach() const { return !member.empty() && !library.empty(); }
};

struct SymbolScope {
  // The files whose references must resolve. They offer their own symbols too.
  Strings importers;
  Strings providers;
  // What a program takes from the archives, as a package's Symbols. A pattern is for the first
  // archive alone. Only the members that this draws in have references.
  Strings wanted;
  Strings indirect;  // the shared libraries that are only needs of others
};

class Binder {
 public:
  // `loader` only tells what kind of file each is.
  Binder(Host& host, Loader& loader) : host_(host), loader_(loader) {}

  // Nothing if it cannot be told: a file's tables are damaged, or a capture lacks the answer.
  std::optional<std::vector<Unresolved>> unresolved(Binding binding, const SymbolScope& scope);

 private:
  class Resolution;

  Host& host_;
  Loader& loader_;
  std::map<std::string, std::unique_ptr<const SymbolTable>> tables_;
};

}  // namespace clusterdetect
