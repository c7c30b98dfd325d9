// Builds a tree of files from data. tests/cases/README.md gives the format.
#pragma once

#include <toml++/toml.h>

#include <filesystem>

namespace clusterdetect::testing {

// Adds `files` to the tree at `root`. Libraries and programs are made by the real compiler.
void build_layout(const std::filesystem::path& root, const toml::table& files);

// A directory that is removed with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Takes the files as TOML text.
  void add(std::string_view files) const;

 private:
  std::filesystem::path path_;
};

}  // namespace clusterdetect::testing
