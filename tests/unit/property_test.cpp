// Seeded properties of detection and of the readers.
#include <gtest/gtest.h>

#include <random>

#include "core/binary/dynamic.h"
#include "core/policy/detect.h"
#include "report/capture_file.h"
#include "report/json.h"
#include "support/layout.h"

namespace clusterdetect::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHealthy =
    R"([{ install = "nccl" }, { install = "verbs" }, { install = "gloo" }, { install = "openmpi" }])";

// Leaves no package of the prefix usable.
void spoil(const fs::path& prefix, std::mt19937& chance) {
  const auto fault = chance() % 5;
  if (fault == 0) return (void)fs::remove_all(prefix / "include");
  const std::vector<fs::path> libraries(fs::directory_iterator(prefix / "lib"), {});
  for (const auto& library : libraries) {
    if (fs::is_symlink(library)) continue;
    if (fault <= 2) {
      fs::resize_file(library, chance() % (fs::file_size(library) - 1));
      continue;
    }
    fs::remove(library);
    if (fault == 3) fs::create_directory(library);
  }
}

TEST(Property, AnUnusableInstallNeverChangesTheAnswerAndAReplayEqualsLive) {
  const std::vector<std::pair<std::string, std::string>> settings = {
      {"NCCL_HOME", ""},         {"MPI_HOME", ""},    {"Gloo_ROOT", ""},
      {"CMAKE_PREFIX_PATH", ""}, {"VIRTUAL_ENV", ""}, {"CPATH", "/include"},
      {"LIBRARY_PATH", "/lib"},  {"PATH", "/bin"},    {"CUDA_HOME", ""}};
  std::mt19937 chance(3);  // NOLINT(cert-msc51-cpp)
  for (int trial = 0; trial < 30; ++trial) {
    const Scratch root;
    Variables healthy;
    Variables with_spoilt;
    for (const auto& [name, suffix] : settings) {
      const auto role = chance() % 3;
      if (role == 0) continue;
      root.add(name + " = " + kHealthy);
      with_spoilt[name] = "/" + name + suffix;
      if (role == 1) healthy[name] = with_spoilt[name];
      if (role == 2) spoil(root.path() / name, chance);
    }
    Host before(Machine(root.path(), healthy));
    Host after(Machine(root.path(), with_spoilt));
    const auto answer = [](Host& host) {
      return report_json(detect(Inputs(host, {}), Depth::kEveryCopy));
    };
    EXPECT_EQ(answer(before)["variables"], answer(after)["variables"]) << "trial " << trial;
    Host replay(parse_capture(format_capture({{}, after.facts(), {}}), "capture").facts);
    EXPECT_EQ(answer(replay), answer(after)) << "trial " << trial;
  }
}

TEST(Property, AnyBytesSurvivePercentEncoding) {
  std::mt19937 chance(4);  // NOLINT(cert-msc51-cpp)
  for (int trial = 0; trial < 1000; ++trial) {
    std::string bytes(chance() % 12, '%');
    for (char& c : bytes) c = chance() % 2 == 0 ? "%41"[chance() % 3] : static_cast<char>(chance());
    EXPECT_EQ(percent_decode(percent_encode(bytes, "|")), bytes);
  }
}

TEST(Reader, AFileThatShrinksWhileItIsReadIsDamaged) {
  const Scratch root;
  root.add(R"("lib.so" = { c = "const char padding[99999] = {1};", soname = "lib.so" })");
  File file(root.path() / "lib.so");
  const Elf elf(file, {0, file.size()});
  fs::resize_file(root.path() / "lib.so", 4096);
  EXPECT_THROW(DynamicElf{elf}, Damage);
}

}  // namespace
}  // namespace clusterdetect::testing
