// Our readers against the real tools, over this machine's own files.
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "core/base/path.h"
#include "core/binary/archive.h"
#include "core/binary/dynamic.h"
#include "core/binary/gzip.h"
#include "core/binary/loader.h"
#include "core/search/pkg_config.h"
#include "core/search/toolchain.h"
#include "process/run.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;
using Names = std::set<std::string>;

constexpr std::size_t kEnough = 500;

Strings lines_of(Strings command) {
  command.insert(command.begin(), "/usr/bin/env");
  return split(run_command({command, std::chrono::seconds(60), std::size_t{256} << 20U}).output,
               "\n");
}

std::string between(const std::string& line, const std::string& start, const std::string& end) {
  const auto from = line.find(start) + start.size();
  return line.substr(from, line.find(end, from) - from);
}

class Oracle : public ::testing::Test {
 protected:
  // Spread over the directory, and small enough for the tools to be quick.
  Strings files(const std::string& directory, BinaryKind kind, std::size_t most) {
    Strings all;
    for (const auto& name : host_.list(directory)) {
      const std::string path = join_path(directory, name);
      if (!host_.stat(path).is_link && host_.is_file(path) && fs::file_size(path) < (4U << 20U) &&
          read_binary(host_, path).kind == kind) {
        all.push_back(path);
      }
    }
    Strings some;
    for (std::size_t i = 0; i < std::min(most, all.size()); ++i)
      some.push_back(all[i * all.size() / std::min(most, all.size())]);
    return some;
  }

  Strings elf_files() {
    Strings all = files(libraries_, BinaryKind::kShared, 300);
    append(all, files("/usr/bin", BinaryKind::kProgram, 600 - all.size()));
    EXPECT_GE(all.size(), kEnough);
    return all;
  }

  Host host_{Machine()};
  Toolchain toolchain_ = read_toolchain(Inputs(host_, {}));
  std::string libraries_ = "/usr/lib/" + toolchain_.multiarch;
};

TEST_F(Oracle, NoLibraryOfTheSystemIsCalledDamaged) {
  for (const auto& name : host_.list(libraries_, "lib*.so.*")) {
    const std::string path = join_path(libraries_, name);
    if (host_.is_file(path)) {
      EXPECT_EQ(read_binary(host_, path).problem, "") << path;
    }
  }
}

TEST_F(Oracle, DynamicSectionsAgreeWithReadelf) {
  Strings all = elf_files();
  append(all, files("/usr/aarch64-linux-gnu/lib", BinaryKind::kShared, 20));
  for (const auto& path : all) {
    Binary theirs;
    Strings wanted;
    std::string from;
    for (const auto& line : lines_of({"readelf", "-dVW", path})) {
      if (contains(line, "(NEEDED)")) theirs.needed.push_back(between(line, "[", "]"));
      if (contains(line, "(SONAME)")) theirs.soname = between(line, "[", "]");
      if (contains(line, "(RPATH)")) theirs.rpath = between(line, "[", "]");
      if (contains(line, "(RUNPATH)")) theirs.runpath = between(line, "[", "]");
      if (contains(line, " File: ")) from = between(line, " File: ", " ");
      if (contains(line, " Rev: ") && !contains(line, "Flags: BASE"))
        theirs.versions_defined.push_back(between(line, "Name: ", " "));
      if (contains(line, "Flags: none  Version: "))
        wanted.push_back(from + " " + between(line, "Name: ", " "));
    }
    const Binary ours = read_binary(host_, path);
    Strings our_wanted;
    for (const auto& need : ours.versions_needed)
      our_wanted.push_back(need.library + " " + need.version);
    EXPECT_EQ(std::tie(ours.needed, ours.soname, ours.rpath, ours.runpath, ours.versions_defined,
                       our_wanted),
              std::tie(theirs.needed, theirs.soname, theirs.rpath, theirs.runpath,
                       theirs.versions_defined, wanted))
        << path;
  }
}

TEST_F(Oracle, ExportedSymbolsAgreeWithNm) {
  for (const auto& path : elf_files()) {
    Names theirs;
    for (const auto& line : lines_of({"nm", "-D", "--defined-only", "--extern-only",
                                      "--format=just-symbols", "--quiet", path})) {
      // name@VERSION is there only for old programs, or is a program's copy of a library's
      // variable.
      if (!contains(line, "@") || contains(line, "@@"))
        theirs.insert(line.substr(0, line.find('@')));
    }
    File file(path);
    const Elf elf(file, {0, file.size()});
    const DynamicElf dynamic(elf);
    Names ours;
    dynamic.each_symbol([&](std::string_view name) { ours.emplace(name); });
    if (dynamic.describe().kind == BinaryKind::kShared) {
      EXPECT_EQ(ours, theirs) << path;
    }
    std::size_t count = 0;
    for (auto name = theirs.begin(); name != theirs.end() && ++count < 50; ++name) {
      EXPECT_TRUE(dynamic.find_symbol(*name)) << *name << " in " << path;
      EXPECT_FALSE(dynamic.find_symbol(*name + "_absent")) << *name << " in " << path;
    }
  }
}

TEST_F(Oracle, ArchiveIndexesAgreeWithNm) {
  const Strings archives = files(libraries_, BinaryKind::kArchive, 40);
  ASSERT_FALSE(archives.empty());
  for (const auto& path : archives) {
    Names theirs;
    for (const auto& line :
         lines_of({"nm", "--print-armap", "--undefined-only", "--quiet", path})) {
      if (contains(line, " in ")) theirs.insert(line.substr(0, line.find(" in ")));
    }
    File file(path);
    Names ours;
    Archive(file).each_symbol([&](std::string_view name, std::uint64_t) { ours.emplace(name); });
    EXPECT_EQ(ours, theirs) << path;
  }
}

TEST_F(Oracle, LoadsAgreesWithTheRealLoader) {
  const std::string interpreter = read_binary(host_, "/bin/sh").interpreter;
  std::size_t number = 0;
  for (const auto& path : elf_files()) {
    // Every other file is tried with a directory that shadows the cache.
    const std::string library_path = ++number % 2 == 0 ? "/absent:" + libraries_ : "";
    Strings theirs;
    for (const auto& line : lines_of({"-u", "LD_PRELOAD", "LD_TRACE_LOADED_OBJECTS=1",
                                      "LD_LIBRARY_PATH=" + library_path, interpreter, path})) {
      if (contains(line, " => ") && !contains(line, interpreter) && !contains(line, "ld-linux"))
        add_once(theirs, line.substr(0, line.find(" (0x")));
    }
    Strings ours;
    for (const auto& loaded :
         Loader(host_, {toolchain_.architecture, "", library_path, ""}).load(path)) {
      if (loaded.name != name_of(interpreter))
        ours.push_back(loaded.name + " => " + (loaded.path.empty() ? "not found" : loaded.path));
    }
    for (auto& line : theirs) line = tidy_path(line);
    EXPECT_THAT(ours, ::testing::UnorderedElementsAreArray(theirs)) << path;
  }
}

TEST_F(Oracle, TheStartOfAGzipFileAgreesWithZcat) {
  const Strings changelogs = host_.glob("/usr/share/doc/*/changelog*.gz");
  Strings paths = host_.glob(libraries_ + "/fortran/*/*/*.mod");
  paths.insert(
      paths.end(), changelogs.begin(),
      changelogs.begin() + std::min<std::ptrdiff_t>(50, changelogs.end() - changelogs.begin()));
  ASSERT_FALSE(paths.empty());
  for (const auto& path : paths) {
    const std::string theirs =
        run_command({{"/bin/sh", "-c", R"(zcat < "$0" 2>&- | head -c 600)", path}}).output;
    EXPECT_EQ(gunzip_start(File(path).read(0, 4096), 600), theirs) << path;
  }
}

TEST_F(Oracle, PcFilesAgreeWithPkgConfig) {
  const std::string directory = libraries_ + "/pkgconfig";
  std::size_t compared = 0;
  for (const auto& name : host_.list(directory, "*.pc")) {
    const std::string file = join_path(directory, name);
    const auto ask = [&](const char* question) {
      return join(lines_of({"PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1", "PKG_CONFIG_ALLOW_SYSTEM_LIBS=1",
                            "pkg-config", "--silence-errors", "--maximum-traverse-depth=1",
                            question, file}),
                  " ");
    };
    const PkgConfig ours = parse_pkg_config(host_.read_text(file).value_or(""), directory);
    const std::string version = ask("--modversion");
    if (version.empty()) continue;
    ++compared;
    EXPECT_EQ(ours.version, version) << file;
    for (const auto& [question, flag, found] :
         {std::tuple{"--cflags-only-I", "-I", ours.include_dirs},
          {"--libs-only-L", "-L", ours.library_dirs}}) {
      Strings tidy;
      for (const auto& path : found) tidy.push_back(tidy_path(path));
      for (const auto& path : flag_values(shell_words(ask(question)), flag))
        EXPECT_THAT(tidy, ::testing::Contains(tidy_path(path))) << file;
    }
  }
  EXPECT_GT(compared, 10U);
}

}  // namespace
}  // namespace clusterdetect
