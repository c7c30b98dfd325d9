#include "build/loading.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/path.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

const Package* package_of(const std::string& soname) {
  for (const auto& package : all_packages()) {
    for (const auto& library : package.libraries) {
      if (starts_with(soname, "lib" + library + ".so")) return &package;
    }
  }
  return nullptr;
}

std::string version_of(Host& host, const Package& package, const std::string& path) {
  if (package.library_version != nullptr) return package.library_version(host, path);
  if (!package.search_hints.pkg_config_names.empty())
    return pkg_config_version(host, package, path);
  const std::string name = name_of(host.real_path(path));
  const std::string ending =
      leading_version(name.substr(std::min(name.find(".so.") + 4, name.size())));
  return contains(ending, ".") ? ending : "";
}

std::string checked_file(Host& host, const std::string& typed) {
  const Inputs inputs(host, {});
  std::string file = inputs.path(typed);
  if (!contains(typed, "/") && !host.is_file(file) && !inputs.program(typed).empty())
    file = inputs.program(typed);
  if (!host.is_file(file)) {
    throw InputError(file + (host.stat(file).kind == FileKind::kAbsent
                                 ? " does not exist"
                                 : " is not a file that can be read"));
  }
  const Binary binary = read_binary(host, file);
  if (binary.kind == BinaryKind::kShared || binary.kind == BinaryKind::kProgram) return file;
  if (binary.kind == BinaryKind::kScript)
    throw InputError(file + " is a script; name the program that it starts");
  throw InputError(file + " is not a program or a shared library" +
                   (binary.problem.empty() ? "" : ": " + binary.problem));
}

void check_symbol_versions(Loader& loader, const std::string& file, Loading& loading) {
  for (const auto& need : loader.binary(file).versions_needed) {
    for (const auto& library : loading.libraries) {
      if (library.loaded.name != need.library || library.loaded.path.empty()) continue;
      const Strings& defined = loader.binary(library.loaded.path).versions_defined;
      if (defined.empty() || has(defined, need.version)) continue;
      loading.errors.push_back(
          fmt::format("{} needs {}, which {} lacks", file, need.version, library.loaded.path));
    }
  }
}

// The copy that it was linked with is the one that its run path names, or the one that the user
// does.
void check_not_older(Host& host, const Report& report, const Package& package,
                     const LoadedLibrary& library, const std::vector<Loaded>& undisturbed,
                     Loading& loading) {
  const Loaded& loaded = library.loaded;
  std::string linked;
  const Install* chosen = report.chosen(package.key());
  if (chosen != nullptr && chosen->tier <= Tier::kEnvironment &&
      read_binary(host, chosen->binary).soname == loaded.name) {
    linked = chosen->binary;
  }
  for (const auto& other : undisturbed) {
    if (other.name == loaded.name && ends_with(other.chosen_by, "PATH")) linked = other.path;
  }
  // A distribution's own programs were linked with the distribution's libraries.
  const bool is_distributions = is_within(host.real_path(loaded.needed_by), "/usr") &&
                                !is_within(loaded.needed_by, "/usr/local");
  if (linked.empty() || library.version.empty() || is_distributions) return;
  const std::string version = version_of(host, package, linked);
  if (compare_versions(library.version, version) >= 0) return;
  loading.errors.push_back(
      fmt::format("{} {} ({}) is linked, but the older {} ({}) will load, chosen by {}",
                  package.name, version, linked, library.version, loaded.path, loaded.chosen_by));
}

// Without symbol versions, a function that is too new shows only when it is called.
void check_symbols(Host& host, const Package& package, const Loaded& loaded, Loading& loading) {
  if (package.symbol_prefix.empty()) return;
  for (const auto& symbol : required_symbols(host, loaded.needed_by, package.symbol_prefix)) {
    if (defines_symbol(host, loaded.path, symbol) != Answer::kNo) continue;
    loading.errors.push_back(
        fmt::format("{} calls {}, which {} lacks", loaded.needed_by, symbol, loaded.path));
  }
}

}  // namespace

Loading predict_loading(Host& host, const Report& report, const std::string& typed) {
  Loading loading;
  loading.file = checked_file(host, typed);
  const std::string architecture = read_binary(host, loading.file).architecture;
  Loader loader(host, current_loader_settings(host, architecture));
  const std::vector<Loaded> undisturbed =
      Loader(host, {architecture, "", "", ""}).load(loading.file);
  for (const auto& loaded : loader.load(loading.file)) {
    LoadedLibrary library = {loaded, "", ""};
    const Binary binary = loaded.path.empty() ? Binary{} : loader.binary(loaded.path);
    if (loaded.path.empty()) {
      loading.errors.push_back(
          fmt::format("{} needs {}, which was not found", loaded.needed_by, loaded.name));
    } else if (binary.kind != BinaryKind::kShared) {
      loading.errors.push_back(
          fmt::format("{} cannot be loaded: {}", loaded.path,
                      binary.problem.empty() ? "it is no shared library" : binary.problem));
    } else if (const Package* package =
                   package_of(binary.soname.empty() ? name_of(loaded.name) : binary.soname)) {
      library.package = package->name;
      library.version = version_of(host, *package, loaded.path);
      LoadedLibrary by_soname = library;
      if (!binary.soname.empty()) by_soname.loaded.name = binary.soname;
      check_not_older(host, report, *package, by_soname, undisturbed, loading);
      check_symbols(host, *package, loaded, loading);
    }
    loading.libraries.push_back(std::move(library));
  }
  check_symbol_versions(loader, loading.file, loading);
  for (const auto& library : loading.libraries) {
    if (!library.loaded.path.empty()) check_symbol_versions(loader, library.loaded.path, loading);
  }
  return loading;
}

}  // namespace clusterdetect
