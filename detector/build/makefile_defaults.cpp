#include "build/makefile_defaults.h"

#include <fmt/format.h>

#include <algorithm>

#include "build/bundle.h"
#include "build/lookups/names.h"
#include "build/makefile_text.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

constexpr const char* kUsualToolkit = "/usr/local/cuda";

std::string make_text(const std::string& text) {
  return replace_all(replace_all(text, "$", "$$"), "#", "\\#");
}

bool toolkit_has(Host& host, const std::string& toolkit, const std::string& library) {
  const auto directories = {"/lib", "/lib64", "/targets/*/lib"};
  return std::any_of(directories.begin(), directories.end(), [&](const char* directory) {
    return !host.glob(toolkit + directory + "/lib" + library + ".*").empty();
  });
}

// True if the Makefiles link a library that the usual toolkit has and ours lacks, such as cuBLAS.
bool needs_usual_toolkit(Host& host, const Strings& lines, const std::string& ours) {
  for (const auto& line : lines) {
    for (const auto& word : contains(line, "-l") ? split(line, " \t=,") : Strings{}) {
      if (starts_with(word, "-l") && !library_named(word.substr(2)) &&
          toolkit_has(host, kUsualToolkit, word.substr(2)) &&
          !toolkit_has(host, ours, word.substr(2)))
        return true;
    }
  }
  return false;
}

// True if the Makefiles use the variable and give it no value but the usual toolkit. With that one,
// they would mix it with the libraries that were chosen to fit ours.
bool is_wanted_while_reading(Host& host, const Strings& lines, const std::string& name,
                             const std::string& value) {
  bool is_used = false;
  bool is_assigned = false;
  for (const auto& line : lines) {
    if (!contains(line, name)) continue;
    is_used = true;
    Strings words = split(replace_all(line, "=", " = "), " \t?:");
    if (words[0] == "export" || words[0] == "override") words.erase(words.begin());
    if (words.size() < 2 || words[0] != name || words[1] != "=") continue;
    if (words.size() != 3 || tidy_path(words[2]) != kUsualToolkit) return false;
    is_assigned = true;
  }
  const bool replaces_toolkit = is_assigned && has(package_named("CUDA", "").home_variables, name);
  return is_used && !(replaces_toolkit && needs_usual_toolkit(host, lines, value));
}

// Gives the variable the user's own value back, if it still has the one that we exported.
std::string hiding(Host& host, const std::string& name, const std::string& exported) {
  const auto users = host.env(name);
  return fmt::format(
      "clusterdetect_value := {1}\n"
      "ifeq ($(origin {0}) $(value {0}),environment $(clusterdetect_value))\n{2}\nendif\n",
      name, make_text(exported), users ? name + " := " + make_text(*users) : "undefine " + name);
}

}  // namespace

std::string makefile_defaults(Host& host, const Variables& flags, const Variables& defaults) {
  std::string text = fmt::format("# {}\n", kBundleMarker);
  // A Makefile may hand these to nvcc, which refuses our spec file. make would not pass a value
  // with a dollar sign on to other makes unchanged, so such a value keeps our flags.
  for (const auto& [name, value] : flags) {
    if (host.env(name).value_or("").find_first_of("$\\\n") == std::string::npos)
      text += hiding(host, name, value);
  }
  const Strings lines = defaults.empty() ? Strings{} : lines_of_makefiles(host);
  for (const auto& [name, value] : defaults) {
    if (is_wanted_while_reading(host, lines, name, value)) continue;
    text += hiding(host, name, value) + fmt::format("%: export {} ?= {}\n", name, make_text(value));
  }
  return text + "undefine clusterdetect_value\nMAKEFILE_LIST :=\n";
}

}  // namespace clusterdetect
