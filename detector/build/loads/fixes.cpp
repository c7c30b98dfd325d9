#include "build/loads/fixes.h"

#include <fmt/format.h>

#include <algorithm>

#include "build/loads/copies.h"
#include "core/base/path.h"
#include "core/binary/well_known.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

std::string in_front(const std::string& entry, const std::string& list) {
  return list.empty() ? entry : entry + ":" + list;
}

bool has_fault(const Loading& loading, const LoadFault& fault) {
  return std::any_of(loading.faults.begin(), loading.faults.end(),
                     [&fault](const LoadFault& other) { return other.is_same_as(fault); });
}

// Tries a setting for each fault in turn, and keeps those that cure one.
class FixSearch {
 public:
  FixSearch(const Inputs& inputs, Loading& loading)
      : inputs_(inputs),
        host_(inputs.host()),
        loading_(loading),
        current_(loading),
        copies_(inputs, loading) {}

  void run() {
    constexpr int kMostRounds = 32;
    std::vector<LoadFault> hopeless;
    const auto is_open = [&hopeless](const LoadFault& fault) {
      return std::none_of(hopeless.begin(), hopeless.end(), [&fault](const LoadFault& other) {
        return other.library == fault.library && other.importer == fault.importer;
      });
    };
    for (int round = 0; round < kMostRounds; ++round) {
      const auto next = std::find_if(current_.faults.begin(), current_.faults.end(), is_open);
      if (next == current_.faults.end()) break;
      const LoadFault fault = *next;
      if (mend(fault)) continue;
      hopeless.push_back(fault);
      add_once(other_advice_, advice_without_copy(fault));
    }
    add_export("LD_LIBRARY_PATH", &LoaderSettings::library_path);
    add_export("LD_PRELOAD", &LoaderSettings::preload);
    append(loading_.fixes, other_advice_);
  }

 private:
  // A symbol without a version does not tell which library should define it.
  [[nodiscard]] Strings suspects_of(const LoadFault& fault) const {
    if (!fault.library.empty()) return {fault.library};
    Strings sonames = read_binary(host_, fault.importer).needed;
    for (const auto& library : current_.libraries) add_once(sonames, library.loaded.name);
    return sonames;
  }

  [[nodiscard]] bool may_mend(const std::string& copy, const LoadFault& fault) const {
    if (!fault.version.empty())
      return has(read_binary(host_, copy).versions_defined, fault.version);
    return fault.symbol.empty() || defines_symbol(host_, copy, fault.symbol) == Answer::kYes;
  }

  // LD_PRELOAD is the last way, and the only one that beats an RPATH.
  [[nodiscard]] std::vector<LoaderSettings> ways_to_select(const std::string& copy) const {
    std::vector<LoaderSettings> ways(3, current_.request.settings);
    ways[0].library_path = in_front(parent_of(copy), ways[0].library_path);
    ways[1].preload.clear();
    ways[2].preload = in_front(copy, ways[2].preload);
    return ways;
  }

  bool mend(const LoadFault& fault) {
    constexpr int kMostTries = 8;
    int tries = 0;
    std::optional<Loading> best;
    std::string best_copy;
    for (const auto& soname : suspects_of(fault)) {
      // Another glibc cannot be selected without its own loader.
      if (is_toolchain_library(soname) && !is_compiler_runtime(soname)) continue;
      for (const auto& copy : copies_.of(soname)) {
        if (host_.same_file(copy, current_.path_of(soname)) || !may_mend(copy, fault)) continue;
        if (++tries > kMostTries || (best && best->faults.empty())) break;
        for (const auto& settings : ways_to_select(copy)) {
          LoadRequest request = current_.request;
          request.settings = settings;
          Loading tried = predict_loading(host_, request);
          const bool is_progress = fault.kind == FaultKind::kMissingLibrary ||
                                   tried.faults.size() < current_.faults.size();
          if (has_fault(tried, fault) || !is_progress) continue;
          if (!best || tried.faults.size() < best->faults.size()) {
            best = std::move(tried);
            best_copy = copy;
          }
          break;
        }
      }
    }
    if (!best) return false;
    tell_of_copy(fault, best_copy);
    current_ = std::move(*best);
    return true;
  }

  void tell_of_copy(const LoadFault& fault, const std::string& copy) {
    const std::string present = current_.path_of(name_of(copy));
    const std::string what = fault.symbol.empty() ? fault.version : demangled(fault.symbol);
    loading_.notes.push_back(what.empty() ? "this machine has " + copy
                                          : fmt::format("{} has {}, and {} does not", copy,
                                                        printable(what, 200), present));
  }

  [[nodiscard]] std::string advice_without_copy(const LoadFault& fault) const {
    if (fault.kind == FaultKind::kMissingLibrary) return advice_to_install(inputs_, fault.library);
    if (fault.kind == FaultKind::kDamagedLibrary) return "reinstall what provides " + fault.library;
    if (is_compiler_runtime(fault.library)) {
      return fmt::format("no {} here is new enough: {}", fault.library,
                         inputs_.environment("CONDA_PREFIX").empty()
                             ? "load the module of the compiler that built " + fault.importer
                             : advice_to_install(inputs_, fault.library));
    }
    if (is_toolchain_library(fault.library))
      return fmt::format("build {} on this system, or run it on one with a newer glibc",
                         name_of(fault.importer));
    return fmt::format(
        "no copy on this machine has it: install the {} that {} was built with, or "
        "build it again against these libraries",
        fault.library.empty() ? "libraries" : fault.library, name_of(fault.importer));
  }

  void add_export(const char* name, std::string LoaderSettings::*setting) {
    const std::string& before = loading_.request.settings.*setting;
    const std::string& after = current_.request.settings.*setting;
    if (after == before) return;
    if (after.empty()) return loading_.fixes.push_back(fmt::format("unset {}", name));
    const bool extends = !before.empty() && ends_with(after, ":" + before);
    loading_.fixes.push_back(
        extends ? fmt::format("export {0}={1}:\"${0}\"", name,
                              shell_quote(after.substr(0, after.size() - before.size() - 1)))
                : fmt::format("export {}={}", name, shell_quote(after)));
  }

  const Inputs& inputs_;
  Host& host_;
  Loading& loading_;
  Loading current_;  // with the settings that were kept so far
  Copies copies_;
  Strings other_advice_;
};

}  // namespace

void add_fixes(const Inputs& inputs, Loading& loading) {
  if (!loading.faults.empty()) FixSearch(inputs, loading).run();
}

}  // namespace clusterdetect
