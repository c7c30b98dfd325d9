#include "core/resolve/link_faults.h"

#include "core/base/path.h"
#include "core/binary/well_known.h"

namespace clusterdetect {
namespace {

constexpr const char* kOneSource = "take both libraries from one source";

// The newest version of the same family, as GLIBC_2.17 for GLIBC_2.34.
std::string newest_like(const std::string& version, const Strings& defined) {
  const std::string family = version.substr(0, version.rfind('_') + 1);
  std::string newest;
  for (const auto& other : defined) {
    if (starts_with(other, family) &&
        (newest.empty() ||
         compare_versions(other.substr(family.size()), newest.substr(family.size())) > 0)) {
      newest = other;
    }
  }
  return newest.empty() ? "no such version" : newest;
}

std::string newer_toolchain(bool is_glibc) {
  return is_glibc ? "use a newer sysroot (with conda, a newer sysroot_linux-64), or a copy built "
                    "for this glibc"
                  : "use a newer compiler, or a copy built with this one";
}

}  // namespace

void refuse_missing_need(const Loaded& need, Install& install) {
  install.refuse(
      Reason::kMissingDependency,
      need.needed_by + " needs " + need.name + ", which is nowhere on the search path",
      "install what provides " + need.name + ", or add its directory to LD_LIBRARY_PATH");
}

void refuse_damaged_need(const Loaded& need, const Binary& binary, Install& install) {
  install.refuse(Reason::kMissingDependency,
                 need.needed_by + " needs " + need.name + ", and " + need.path + " is damaged: " +
                     (binary.problem.empty() ? "it is not a shared library" : binary.problem),
                 "reinstall what provides " + need.name);
}

void refuse_absent_library(Install& install) {
  const std::string name = "lib" + install.absent_libraries.at(0);
  install.refuse(Reason::kMissingDependency,
                 install.library + " must be linked with " + name + ", which was not found",
                 "install " + name + " with its development files, or use a shared build");
}

Refusal missing_version(Loader& loader, const std::string& file, const VersionNeed& need,
                        const std::string& provider) {
  const std::string detail = file + " needs " + need.version + ", but " + provider + " has " +
                             newest_like(need.version, loader.binary(provider).versions_defined);
  if (!is_toolchain_library(need.library)) return {Reason::kMissingDependency, detail, kOneSource};
  return {Reason::kAbiMismatch, detail, newer_toolchain(!is_compiler_runtime(need.library))};
}

std::string symbol_text(const Unresolved& symbol) {
  return printable(demangled(symbol.symbol), 200) +
         (symbol.version.empty() ? "" : "@" + symbol.version);
}

Refusal unresolved_symbols(const std::vector<Unresolved>& open, const std::vector<Loaded>& closure,
                           const Toolchain& toolchain) {
  const Unresolved& first = open.at(0);
  std::string provider;
  for (const auto& loaded : closure) {
    if (loaded.name == first.library) provider = loaded.path;
  }
  const bool is_toolchains = is_toolchain_library(first.library) ||
                             (!first.member.empty() && is_toolchain_symbol(first.symbol));
  const std::string where = toolchain.sysroot.empty() ? "" : " in " + toolchain.sysroot;
  const std::string lacker = !provider.empty() ? provider + " lacks"
                             : is_toolchains   ? "the toolchain's libraries" + where + " lack"
                                               : "no library on the link line defines";
  const std::string detail =
      first.importer + (first.member.empty() ? "" : "(" + first.member + ")") + " needs " +
      symbol_text(first) + ", which " + lacker +
      (open.size() > 1 ? " (and " + std::to_string(open.size() - 1) + " more)" : "");
  if (is_toolchains) {
    const bool is_cxx = starts_with(first.symbol, "_Z") || starts_with(first.symbol, "__cxa");
    return {Reason::kAbiMismatch, detail, newer_toolchain(!is_cxx)};
  }
  if (!provider.empty()) return {Reason::kMissingDependency, detail, kOneSource};
  return {Reason::kMissingDependency, detail,
          first.member.empty()
              ? "take it and the libraries that it needs from one source; `detect loads " +
                    first.importer + "` lists them"
              : "use a shared build, or an archive that was built on this system"};
}

}  // namespace clusterdetect
