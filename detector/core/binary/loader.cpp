#include "core/binary/loader.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/binary/architecture.h"

namespace clusterdetect {

LoaderSettings current_loader_settings(Host& host, const std::string& architecture) {
  return {architecture, host.env("LD_PRELOAD").value_or(""),
          host.env("LD_LIBRARY_PATH").value_or(""), ""};
}

Loader::Loader(Host& host, LoaderSettings settings)
    : host_(host), settings_(std::move(settings)), system_(host, settings_.sysroot) {}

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

Strings Loader::expand(const std::string& list, const std::string& origin,
                       const std::string& sysroot) {
  Strings directories;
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

Loaded Loader::find_in_system(const std::string& name) {
  if (system_.has_cache()) {
    for (const auto& path : system_.cached(name)) {
      if (fits(path)) return {name, path, "ld.so.cache", ""};
    }
  } else if (auto path = first_in(system_.configured_directories(), name); !path.empty()) {
    return {name, path, "ld.so.conf", ""};
  }
  auto path =
      first_in(default_library_directories(settings_.architecture, settings_.sysroot), name);
  return {name, path, path.empty() ? "" : "default path", ""};
}

Loaded Loader::search(const std::string& name, const std::vector<Object>& objects,
                      std::size_t asker) {
  const Object& object = objects[asker];
  const Binary& asking = binary(object.path);
  Loaded found = {name, "", "", object.path};
  const auto look_in = [&](const Strings& directories, const char* setting) {
    found.path = first_in(directories, name_of(name));
    if (!found.path.empty()) found.chosen_by = setting;
    return !found.path.empty();
  };
  if (contains(name, "/")) {
    look_in(expand(parent_of(name), object.origin, settings_.sysroot), "its path");
    return found;
  }
  // RPATH is inherited along the chain of askers. RUNPATH is not, and switches RPATH off.
  for (auto at = asker; asking.runpath.empty(); at = objects[at].loaded_by) {
    const Binary& ancestor = binary(objects[at].path);
    if (ancestor.runpath.empty() &&
        look_in(expand(ancestor.rpath, objects[at].origin, settings_.sysroot), "RPATH")) {
      return found;
    }
    if (at == 0) break;
  }
  if (!library_path_ || contains(settings_.library_path, "$")) {
    library_path_ = expand(replace_all(settings_.library_path, ";", ":"), objects[0].origin, "");
  }
  if (look_in(*library_path_, "LD_LIBRARY_PATH") ||
      look_in(expand(asking.runpath, object.origin, settings_.sysroot), "RUNPATH")) {
    return found;
  }
  Loaded system = find_in_system(name);
  system.needed_by = object.path;
  const auto defaults = [&] { return default_library_directories(settings_.architecture, ""); };
  return asking.skips_default_directories && has(defaults(), parent_of(system.path)) ? found
                                                                                     : system;
}

std::vector<Loaded> Loader::load(const std::string& file, const Strings& last_resort,
                                 bool (*skip)(const std::string& name)) {
  const Binary& main = binary(file);
  // The kernel gives a program its real path; a library keeps the one that it was opened by.
  std::vector<Object> objects = {
      {file, parent_of(main.kind == BinaryKind::kProgram ? host_.real_path(file) : file), 0}};
  std::vector<Loaded> loaded;
  std::set<std::string> names_met = {main.soname};
  std::set<std::string> files_met = {host_.stat(file).identity};
  const auto admit = [&](Loaded library, std::size_t asker) {
    if (!library.path.empty()) {
      if (!files_met.insert(host_.stat(library.path).identity).second) return;
      names_met.insert(binary(library.path).soname);
      objects.push_back({library.path, parent_of(library.path), asker});
    }
    loaded.push_back(std::move(library));
  };
  const auto preload = [&](const std::string& list, const char* setting) {
    for (const auto& name : split(list, ": \t\n")) {
      Loaded library = search(name, objects, 0);
      library.chosen_by = setting;
      // One that is missing is ignored with a message.
      if (!library.path.empty()) admit(std::move(library), 0);
    }
  };
  preload(settings_.preload, "LD_PRELOAD");
  if (skip == nullptr && host_.is_file("/etc/ld.so.preload")) {
    preload(host_.read_text("/etc/ld.so.preload").value_or(""), "ld.so.preload");
  }
  for (std::size_t asker = 0; asker < objects.size(); ++asker) {
    for (const auto& name : binary(objects[asker].path).needed) {
      if (!names_met.insert(name).second || (skip != nullptr && skip(name))) continue;
      Loaded library = name == name_of(main.interpreter) && fits(main.interpreter)
                           ? Loaded{name, main.interpreter, "interpreter", objects[asker].path}
                           : search(name, objects, asker);
      if (library.path.empty()) library.path = first_in(last_resort, name);
      admit(std::move(library), asker);
    }
  }
  return loaded;
}

Loaded Loader::find(const std::string& name) {
  const std::vector<Object> bare_program = {{"", "/", 0}};
  binaries_.emplace("", Binary{});
  for (const auto& preloaded : split(settings_.preload, ": ")) {
    const std::string path = search(preloaded, bare_program, 0).path;
    if (!path.empty() && binary(path).soname == name) return {name, path, "LD_PRELOAD", ""};
  }
  return search(name, bare_program, 0);
}

}  // namespace clusterdetect
