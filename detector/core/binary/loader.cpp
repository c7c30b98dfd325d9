#include "core/binary/loader.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/base/path.h"
#include "core/binary/architecture.h"

namespace clusterdetect {

LoaderSettings current_loader_settings(Host& host, const std::string& architecture) {
  return {architecture, host.env("LD_PRELOAD").value_or(""),
          host.env("LD_LIBRARY_PATH").value_or(""), ""};
}

std::string word_for(Route route) {
  constexpr std::array kWords = {"",
                                 "LD_PRELOAD",
                                 "ld.so.preload",
                                 "its path",
                                 "interpreter",
                                 "RPATH",
                                 "LD_LIBRARY_PATH",
                                 "RUNPATH",
                                 "ld.so.cache",
                                 "ld.so.conf",
                                 "default path",
                                 "loaded before"};
  return kWords.at(static_cast<std::size_t>(route));
}

Loader::Loader(Host& host, LoaderSettings settings)
    : host_(host),
      settings_(std::move(settings)),
      system_(host, settings_.architecture, settings_.sysroot) {}

const Binary& Loader::binary(const std::string& path) {
  auto known = binaries_.find(path);
  if (known == binaries_.end()) known = binaries_.emplace(path, read_binary(host_, path)).first;
  return known->second;
}

// The loader passes over what it cannot open or is for another machine. A damaged file stops it.
bool Loader::fits(const std::string& path) {
  if (!host_.is_file(path)) return false;
  const Binary& found = binary(path);
  return found.kind != BinaryKind::kUnreadable &&
         (found.architecture.empty() || found.architecture == settings_.architecture);
}

std::string Loader::first_in(const Strings& directories, const std::string& name) {
  for (const auto& directory : directories) {
    std::string path = join_path(directory, name);
    if (fits(path)) return path;
  }
  return {};
}

// In each directory, a build that is tuned for this processor comes before the plain one.
std::string Loader::best_in(const Strings& directories, const std::string& name) {
  for (const auto& directory : directories) {
    Strings variants;
    if (const auto tuned = join_path(directory, "glibc-hwcaps"); host_.is_directory(tuned)) {
      for (const auto& level : system_.processor_levels()) variants.push_back(tuned + "/" + level);
    }
    variants.push_back(directory);
    if (std::string path = first_in(variants, name); !path.empty()) return path;
  }
  return {};
}

const Strings& Loader::expand(const std::string& list, const std::string& origin,
                              const std::string& sysroot) {
  const auto [known, is_new] =
      expanded_.try_emplace(list + '\n' + (contains(list, "$") ? origin : "") + '\n' + sysroot);
  Strings& directories = known->second;
  if (!is_new) return directories;
  for (std::size_t at = 0; !list.empty() && at <= list.size();) {
    const auto end = std::min(list.find(':', at), list.size());
    std::string entry = list.substr(at, end - at);
    at = end + 1;
    if (starts_with(entry, "/")) entry.insert(0, sysroot);
    if (contains(entry, "$")) {
      const std::string multiarch = "lib/" + multiarch_name(settings_.architecture);
      const Variables tokens = {
          {"ORIGIN", origin},
          {"PLATFORM", settings_.architecture},
          {"LIB", host_.is_directory("/usr/" + multiarch) ? multiarch : "lib64"}};
      for (const auto& [token, value] : tokens) {
        entry = replace_all(replace_all(entry, "${" + token + "}", value), "$" + token, value);
      }
    }
    // An empty or relative entry starts from the working directory.
    if (!starts_with(entry, "/")) entry = join_path(host_.working_directory(), entry);
    if (host_.is_directory(entry = tidy_path(entry))) directories.push_back(entry);
  }
  return directories;
}

Strings Loader::run_path_of(const std::string& file) {
  const Object object = object_at(file);
  return expand(object.binary->runpath.empty() ? object.binary->rpath : object.binary->runpath,
                object.origin, settings_.sysroot);
}

Loaded Loader::find_in_system(const std::string& name) {
  if (system_.has_cache()) {
    for (const auto& path : system_.cached(name)) {
      if (fits(path)) return {name, path, Route::kCache, ""};
    }
  } else if (auto path = best_in(system_.configured_directories(), name); !path.empty()) {
    return {name, path, Route::kConfiguration, ""};
  }
  auto path = best_in(system_.default_directories(), name);
  return {name, path, path.empty() ? Route::kNone : Route::kDefaultPath, ""};
}

Loaded Loader::search(const std::string& name, const std::vector<Object>& objects,
                      std::size_t asker) {
  const Object& object = objects[asker];
  const Binary& asking = *object.binary;
  Loaded found = {name, "", Route::kNone, object.path};
  const auto look_in = [&](const Strings& directories, Route route) {
    found.path = route == Route::kOwnPath ? first_in(directories, name_of(name))
                                          : best_in(directories, name);
    if (!found.path.empty()) found.route = route;
    return !found.path.empty();
  };
  if (contains(name, "/")) {
    look_in(expand(parent_of(name), object.origin, settings_.sysroot), Route::kOwnPath);
    return found;
  }
  // RPATH is inherited along the chain of askers. RUNPATH is not, and switches RPATH off.
  for (auto at = asker; asking.runpath.empty(); at = objects[at].loaded_by) {
    const Object& ancestor = objects[at];
    const std::string sysroot = ancestor.path.empty() ? "" : settings_.sysroot;
    if (ancestor.binary->runpath.empty() && !ancestor.binary->rpath.empty() &&
        look_in(expand(ancestor.binary->rpath, ancestor.origin, sysroot), Route::kRpath)) {
      return found;
    }
    if (at == 0) break;
  }
  if (look_in(expand(replace_all(settings_.library_path, ";", ":"), objects[0].origin, ""),
              Route::kLibraryPath) ||
      look_in(expand(asking.runpath, object.origin, settings_.sysroot), Route::kRunpath)) {
    return found;
  }
  Loaded system = find_in_system(name);
  system.needed_by = object.path;
  return asking.skips_default_directories &&
                 has(system_.default_directories(), parent_of(system.path))
             ? found
             : system;
}

// The kernel gives a program its real path; a library keeps the one that it was opened by.
Loader::Object Loader::object_at(const std::string& file) {
  const Binary& read = binary(file);
  return {file, &read, parent_of(read.kind == BinaryKind::kProgram ? host_.real_path(file) : file),
          0};
}

// Breadth first, and each name and each file only once.
std::vector<Loaded> Loader::walk(Object main, const Amend& amend, const Strings& loaded_before) {
  const std::string& interpreter = main.binary->interpreter;
  std::set<std::string> names_met = {main.binary->soname};
  std::set<std::string> files_met = {host_.stat(main.path).identity};
  std::vector<Object> objects = {std::move(main)};
  std::vector<Loaded> loaded;
  const auto admit = [&](Loaded library, std::size_t asker) {
    if (!library.path.empty()) {
      if (!files_met.insert(host_.stat(library.path).identity).second) return;
      const Binary& read = binary(library.path);
      names_met.insert(read.soname);
      objects.push_back({library.path, &read, parent_of(library.path), asker});
    }
    loaded.push_back(std::move(library));
  };
  const auto preload = [&](const std::string& list, Route route) {
    for (const auto& name : split(list, ": \t\n")) {
      Loaded library = search(name, objects, 0);
      library.route = route;
      // One that is missing is ignored with a message.
      if (!library.path.empty()) admit(std::move(library), 0);
    }
  };
  if (!objects[0].path.empty()) {
    preload(settings_.preload, Route::kPreload);
    if (!amend && host_.is_file("/etc/ld.so.preload"))
      preload(host_.read_text("/etc/ld.so.preload").value_or(""), Route::kPreloadFile);
  }
  for (const auto& path : loaded_before) {
    const std::string& soname = binary(path).soname;
    if (soname.empty() || names_met.count(soname) == 0)
      admit({soname.empty() ? name_of(path) : soname, path, Route::kLoadedBefore, ""}, 0);
  }
  for (std::size_t asker = 0; asker < objects.size(); ++asker) {
    for (const auto& name : objects[asker].binary->needed) {
      if (!names_met.insert(name).second) continue;
      Loaded library = name == name_of(interpreter) && fits(interpreter)
                           ? Loaded{name, interpreter, Route::kInterpreter, objects[asker].path}
                           : search(name, objects, asker);
      if (!amend || amend(library)) admit(std::move(library), asker);
    }
  }
  return loaded;
}

std::vector<Loaded> Loader::load(const std::string& file, const Amend& amend,
                                 const Strings& loaded_before) {
  return walk(object_at(file), amend, loaded_before);
}

std::vector<Loaded> Loader::load(const PlannedProgram& program, const Amend& amend) {
  Binary planned;
  planned.rpath = join(program.inherited_run_path, ":");
  return walk({"", &planned, "/", 0}, amend, program.libraries);
}

Loaded Loader::find(const std::string& name) {
  const Binary bare;
  const std::vector<Object> bare_program = {{"", &bare, "/", 0}};
  for (const auto& preloaded : split(settings_.preload, ": ")) {
    const std::string path = search(preloaded, bare_program, 0).path;
    if (!path.empty() && binary(path).soname == name) return {name, path, Route::kPreload, ""};
  }
  return search(name, bare_program, 0);
}

}  // namespace clusterdetect
