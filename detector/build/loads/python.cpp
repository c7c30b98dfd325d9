#include "build/loads/python.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/path.h"
#include "core/binary/well_known.h"
#include "core/search/place.h"

namespace clusterdetect {
namespace {

bool is_torch_library(const std::string& soname) {
  return starts_with(soname, "libc10") || starts_with(soname, "libtorch.") ||
         starts_with(soname, "libtorch_");
}

bool is_torch_symbol(const std::string& symbol) {
  const std::string name = demangled(symbol);
  const Strings scopes = {"c10::", "at::", "torch::", "caffe2::", "c10d::"};
  const std::string head = " " + name.substr(0, name.find('('));
  return starts_with(name, "aoti_torch_") || starts_with(name, "THP") ||
         std::any_of(scopes.begin(), scopes.end(),
                     [&head](const std::string& scope) { return contains(head, " " + scope); });
}

// Operator libraries have no PyInit function, and torch opens them itself.
bool is_extension(Host& host, const std::string& file) {
  const Binary binary = read_binary(host, file);
  if (binary.kind != BinaryKind::kShared || is_torch_library(binary.soname)) return false;
  return std::any_of(binary.needed.begin(), binary.needed.end(), is_torch_library) ||
         (!starts_with(name_of(file), "lib") &&
          defines_symbol(host, file, "PyInit_*") == Answer::kYes);
}

void add_extensions(Host& host, const std::string& top, Strings& files) {
  constexpr std::size_t kMostDirectories = 20'000;
  Strings waiting = {top};
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    if (waiting.size() > kMostDirectories)
      throw InputError(top + " has more than 20,000 directories, the limit; name one package");
    const std::string directory = waiting[i];
    for (const auto& name : host.list(directory)) {
      const std::string path = join_path(directory, name);
      if (ends_with(name, ".so")) {
        if (host.is_file(path) && is_extension(host, path)) files.push_back(path);
      } else if (!contains(name, ".") && name != "include" && !host.stat(path).is_link &&
                 host.is_directory(path)) {
        waiting.push_back(path);
      }
    }
  }
}

// The prefix whose Python imports the file: its own, or else the active one.
std::string python_prefix_of(const Inputs& inputs, const std::string& file) {
  if (const auto at = file.rfind("/lib/python3");
      at != std::string::npos && contains(file, "-packages/"))
    return file.substr(0, at);
  const Environments environments = read_environments(inputs);
  return environments.in_order.empty() ? prefix_of(parent_of(inputs.program("python3")))
                                       : environments.in_order[0].prefix;
}

Strings import_dirs(const Inputs& inputs) {
  Strings directories = python_import_dirs(inputs, read_environments(inputs));
  const std::string prefix = python_prefix_of(inputs, "");
  if (!is_system_prefix(prefix)) {
    append(directories, site_packages_of(inputs.host(), prefix));
    return directories;
  }
  for (const auto& pattern : {inputs.environment("HOME") + "/.local/lib/python3*/site-packages",
                              std::string("/usr/local/lib/python3*/*-packages"),
                              std::string("/usr/lib*/python3*/*-packages")})
    append(directories, inputs.host().glob(pattern));
  return directories;
}

// `import torch` opens one library with RTLD_GLOBAL, and then its own extension.
void import_torch_first(Host& host, const InstalledTorch& torch, LoadRequest& request) {
  Loader loader(host, request.settings);
  const std::string global = torch.root + "/lib/libtorch_global_deps.so";
  if (host.is_file(global)) request.loaded_before = {global};
  for (const char* name :
       {"libtorch_global_deps.so", "libtorch_python.so", "libtorch.so", "libc10.so"}) {
    const std::string library = torch.root + "/lib/" + name;
    if (!host.is_file(library)) continue;
    request.already_open.emplace(name, library);
    for (const auto& loaded :
         loader.load(PlannedProgram{{library}, request.inherited_run_path}, {})) {
      if (!loaded.path.empty()) request.already_open.emplace(loaded.name, loaded.path);
    }
  }
}

}  // namespace

std::optional<Strings> extensions_named(const Inputs& inputs, const std::string& typed) {
  Host& host = inputs.host();
  Strings files;
  if (host.is_directory(inputs.path(typed))) {
    add_extensions(host, inputs.path(typed), files);
    return files;
  }
  if (contains(typed, "/") || host.stat(inputs.path(typed)).kind != FileKind::kAbsent) return {};
  const std::string program = inputs.program(typed);
  if (!program.empty() && read_binary(host, program).kind == BinaryKind::kProgram) return {};
  Strings directories = {host.working_directory()};
  append(directories, import_dirs(inputs));
  for (const auto& directory : directories) {
    const std::string stem =
        join_path(directory, replace_all(replace_all(typed, ".", "/"), "-", "_"));
    if (host.is_directory(stem)) add_extensions(host, stem, files);
    for (const char* ending : {".*.so", ".so"}) {
      for (const auto& name : host.list(parent_of(stem), name_of(stem) + ending))
        files.push_back(join_path(parent_of(stem), name));
    }
    if (!files.empty() || host.is_directory(stem) || host.is_file(stem + ".py")) return files;
  }
  return {};
}

std::optional<InstalledTorch> torch_beside(const Inputs& inputs, const std::string& file) {
  Strings directories = import_dirs(inputs);
  if (const auto at = file.rfind("-packages/"); at != std::string::npos)
    directories.insert(directories.begin(), file.substr(0, at + 9));
  for (const auto& directory : directories) {
    if (auto torch = torch_at(inputs.host(), directory + "/torch")) return torch;
  }
  return {};
}

Loading predict_import(const Inputs& inputs, LoadRequest request) {
  Host& host = inputs.host();
  if (!is_extension(host, request.file)) return predict_loading(host, request);
  Loader loader(host, request.settings);
  const std::string python = python_prefix_of(inputs, request.file) + "/bin/python3";
  if (host.is_file(python) && loader.binary(python).runpath.empty())
    request.inherited_run_path = loader.run_path_of(python);
  Loading alone = predict_loading(host, request);
  const bool uses_torch = std::any_of(
      alone.libraries.begin(), alone.libraries.end(),
      [](const LoadedLibrary& library) { return is_torch_library(library.loaded.name); });
  const auto torch =
      uses_torch || !alone.faults.empty() ? torch_beside(inputs, request.file) : std::nullopt;
  if (!torch) return alone;
  import_torch_first(host, *torch, request);
  Loading after_torch = predict_loading(host, request);
  if (!uses_torch && !after_torch.faults.empty()) return alone;
  if (!alone.faults.empty() && after_torch.faults.empty())
    after_torch.notes.push_back(name_of(request.file) + " loads only after `import torch`");
  return after_torch;
}

bool explain_torch_symbols(const Inputs& inputs, Loading& loading) {
  Strings abis;
  bool has_any = false;
  for (const auto& fault : loading.faults) {
    if (fault.kind != FaultKind::kMissingSymbol || !is_torch_symbol(fault.symbol)) continue;
    has_any = true;
    const std::string name = demangled(fault.symbol);
    if (contains(name, "__cxx11") || contains(name, "[abi:cxx11]")) {
      add_once(abis, "cxx11");
    } else if (contains(name, "std::string") || contains(name, "std::basic_string<")) {
      add_once(abis, "old");
    }
  }
  if (!has_any) return false;
  Host& host = inputs.host();
  const std::string& file = loading.request.file;
  const std::string c10 = loading.path_of("libc10.so");
  auto torch = c10.empty() ? torch_beside(inputs, file) : torch_at(host, parent_of(parent_of(c10)));
  if (!torch) return false;
  const Strings own = string_abis(host, torch->root + "/lib/libc10.so", "3c10");
  const std::string rebuild = fmt::format(
      "build it again in this environment (pip install --no-build-isolation --no-cache-dir "
      "--no-deps "
      "--force-reinstall --no-binary :all: <its package>), or install a wheel of it for torch {}",
      torch->version);
  if (abis.size() == 1 && !own.empty() && !has(own, abis[0])) {
    const int its = abis[0] == "cxx11" ? 1 : 0;
    loading.notes.push_back(fmt::format(
        "{} was built with the other string ABI: it has _GLIBCXX_USE_CXX11_ABI={}, and {} has {}",
        name_of(file), its, torch->describe(), 1 - its));
  } else {
    loading.notes.push_back(fmt::format("{} was built for another version of torch than {} in {}",
                                        name_of(file), torch->version, torch->root));
  }
  loading.fixes.push_back(rebuild);
  return true;
}

}  // namespace clusterdetect
