#include "build/loads/loading.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/path.h"
#include "core/resolve/link_faults.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

// An interpreter's extension takes these from the program that opens it.
bool is_from_interpreter(const std::string& symbol) {
  const Strings starts = {"Py", "_Py", "Perl_", "PL_", "lua_", "luaL_", "napi_", "rb_"};
  return std::any_of(starts.begin(), starts.end(),
                     [&symbol](const std::string& start) { return starts_with(symbol, start); });
}

class Prediction {
 public:
  Prediction(Host& host, const LoadRequest& request)
      : host_(host), loader_(host, request.settings) {
    loading_.request = request;
  }

  Loading run() {
    const LoadRequest& request = loading_.request;
    Strings files = {request.file};
    Loader::Amend amend;
    if (!request.already_open.empty() || !request.inherited_run_path.empty())
      amend = [this](Loaded& need) { return take_from_process(need), true; };
    for (const auto& loaded : loader_.load(request.file, amend, request.loaded_before)) {
      loading_.libraries.push_back({loaded, "", ""});
      if (admit(loading_.libraries.back())) files.push_back(loaded.path);
    }
    const bool is_complete = loading_.faults.empty();
    for (const auto& file : files) check_versions(file);
    // If a library is missing, any undefined symbol may be one of that library's.
    if (is_complete) check_symbols(files);
    for (const auto& library : loading_.libraries) check_not_older(library);
    return std::move(loading_);
  }

 private:
  void take_from_process(Loaded& need) {
    const LoadRequest& request = loading_.request;
    if (const auto open = request.already_open.find(need.name);
        open != request.already_open.end()) {
      if (!host_.same_file(need.path, open->second))
        need = {need.name, open->second, Route::kLoadedBefore, need.needed_by};
    } else if (need.route != Route::kRpath && loader_.binary(need.needed_by).runpath.empty()) {
      const std::string path = loader_.first_in(request.inherited_run_path, need.name);
      if (!path.empty()) need = {need.name, path, Route::kRpath, need.needed_by};
    }
  }

  bool admit(LoadedLibrary& library) {
    const Loaded& loaded = library.loaded;
    if (loaded.path.empty()) {
      loading_.faults.push_back(
          {FaultKind::kMissingLibrary, loaded.needed_by, loaded.name, "", "",
           fmt::format("{} needs {}, which was not found", loaded.needed_by, loaded.name)});
      return false;
    }
    const Binary& binary = loader_.binary(loaded.path);
    if (binary.kind != BinaryKind::kShared) {
      loading_.faults.push_back(
          {FaultKind::kDamagedLibrary, loaded.needed_by, loaded.name, "", "",
           fmt::format("{} cannot be loaded: {}", loaded.path,
                       binary.problem.empty() ? "it is not a shared library" : binary.problem)});
      return false;
    }
    if (const Package* package =
            package_of_soname(binary.soname.empty() ? name_of(loaded.name) : binary.soname)) {
      library.package = package->name;
      library.version = version_of_library(host_, *package, loaded.path);
    }
    return true;
  }

  void check_versions(const std::string& file) {
    for (const auto& need : loader_.binary(file).versions_needed) {
      const std::string provider = loading_.path_of(need.library);
      if (provider.empty()) continue;
      const Strings& defined = loader_.binary(provider).versions_defined;
      if (defined.empty() || has(defined, need.version)) continue;
      loading_.faults.push_back(
          {FaultKind::kMissingVersion, file, need.library, "", need.version,
           fmt::format("{} needs {}, which {} lacks", file, need.version, provider)});
    }
  }

  void check_symbols(const Strings& files) {
    const auto open = Binder(host_, loader_).unresolved(Binding::kLoader, {files, {}, {}, {}});
    if (!open) return add_once(loading_.notes, "the symbols could not be verified");
    const bool is_library = loader_.binary(files[0]).kind == BinaryKind::kShared;
    for (const auto& one : *open) {
      if (is_library && is_from_interpreter(one.symbol)) continue;
      const std::string provider = loading_.path_of(one.library);
      loading_.faults.push_back(
          {FaultKind::kMissingSymbol, one.importer, one.library, one.symbol, one.version,
           fmt::format("{} needs {}, which {}", one.importer, symbol_text(one),
                       provider.empty() ? "none of the libraries defines" : provider + " lacks")});
    }
  }

  // Only a file's own run path tells which copy it was built with.
  void check_not_older(const LoadedLibrary& library) {
    const Loaded& loaded = library.loaded;
    if (library.version.empty() || !loaded.is_from_environment()) return;
    if (!undisturbed_) {
      undisturbed_ = Loader(host_, {loading_.request.settings.architecture, "", "", ""})
                         .load(loading_.request.file);
    }
    const std::string& soname = loader_.binary(loaded.path).soname;
    for (const auto& other : *undisturbed_) {
      if (other.name != soname || (other.route != Route::kRpath && other.route != Route::kRunpath))
        continue;
      const std::string version =
          version_of_library(host_, package_named(library.package, ""), other.path);
      if (compare_versions(library.version, version) >= 0) continue;
      loading_.faults.push_back(
          {FaultKind::kOlder, other.needed_by, soname, "", "",
           fmt::format("{} {} ({}) is linked, but the older {} ({}) will load, chosen by {}",
                       library.package, version, other.path, library.version, loaded.path,
                       word_for(loaded.route))});
    }
  }

  Host& host_;
  Loader loader_;
  Loading loading_;
  std::optional<std::vector<Loaded>> undisturbed_;
};

}  // namespace

std::string Loading::path_of(const std::string& soname) const {
  for (const auto& library : libraries) {
    if (name_of(library.loaded.name) == soname) return library.loaded.path;
  }
  return {};
}

const Package* package_of_soname(const std::string& soname) {
  for (const auto& package : all_packages()) {
    for (const auto& library : package.libraries) {
      if (starts_with(soname, "lib" + library + ".so")) return &package;
    }
  }
  return nullptr;
}

LoadRequest request_for(Host& host, const std::string& typed) {
  const Inputs inputs(host, {});
  std::string file = inputs.path(typed);
  if (!contains(typed, "/") && !host.is_file(file) && !inputs.program(typed).empty())
    file = inputs.program(typed);
  if (!host.is_file(file)) {
    throw InputError(file +
                     (host.stat(file).kind == FileKind::kAbsent
                          ? contains(typed, "/")
                                ? " does not exist"
                                : " does not exist, and no program or Python module has that name"
                          : " is not a file that can be read"));
  }
  const Binary binary = read_binary(host, file);
  if (binary.kind == BinaryKind::kShared || binary.kind == BinaryKind::kProgram)
    return {file, current_loader_settings(host, binary.architecture), {}, {}, {}};
  if (binary.kind == BinaryKind::kScript)
    throw InputError(file + " is a script; name the program that it starts");
  throw InputError(file + " is not a program or a shared library" +
                   (binary.problem.empty() ? "" : ": " + binary.problem));
}

Loading predict_loading(Host& host, const LoadRequest& request) {
  return Prediction(host, request).run();
}

}  // namespace clusterdetect
