#include "core/resolve/runtime.h"

#include "core/binary/well_known.h"

namespace clusterdetect {
namespace {

// The shared library, and any archive that completes it.
Strings file_names_of(const std::string& name) {
  // Red Hat's toolsets link the newer part of libstdc++ statically.
  if (name == "stdc++") return {"libstdc++.so.6", "libstdc++_nonshared.a"};
  if (name == "c") return {"libc.so.6", "libc_nonshared.a"};
  if (name == "c++") return {"libc++.so.1", "libc++abi.so.1"};
  if (name == "m") return {"libm.so.6"};
  if (name == "pthread") return {"libpthread.so.0"};
  if (name == "dl") return {"libdl.so.2"};
  if (has({"gcc_s", "rt", "util", "atomic", "gomp"}, name)) return {"lib" + name + ".so.1"};
  return {};
}

}  // namespace

bool is_runtime_name(const std::string& name) {
  return !file_names_of(name).empty();
}

const std::string& RuntimeLibraries::file(const std::string& soname) {
  const auto [known, is_new] = files_.emplace(soname, "");
  if (!is_new) return known->second;
  Strings directories = toolchain_.link_directories;
  append(directories, default_library_directories(toolchain_.architecture, toolchain_.sysroot));
  for (const auto& directory : directories) {
    // The compiler's own directory has only the name that -l finds.
    for (const auto& name : {soname == "libstdc++.so.6" ? "libstdc++.so" : soname, soname}) {
      std::string path = loader_.first_in({directory}, name);
      if (!path.empty() && loader_.binary(path).architecture == toolchain_.architecture)
        return known->second = std::move(path);
    }
  }
  return known->second;
}

Strings RuntimeLibraries::linked_by(const std::string& name) {
  Strings files;
  for (const auto& file_name : file_names_of(name)) add_once(files, file(file_name));
  return files;
}

const Strings& RuntimeLibraries::always_linked() {
  if (always_linked_) return *always_linked_;
  Strings files = linked_by("c");
  // libc's linker script also names the loader.
  for (const auto& need : files.empty() ? Strings{} : loader_.binary(files[0]).needed) {
    if (is_toolchain_library(need)) add_once(files, file(need));
  }
  append(files, linked_by("gcc_s"));
  if (toolchain_.links_cxx) {
    append(files, linked_by(toolchain_.link_flags.uses_libcxx ? "c++" : "stdc++"));
    append(files, linked_by("m"));
  }
  return always_linked_.emplace(std::move(files));
}

}  // namespace clusterdetect
