#include <array>

#include "core/base/path.h"
#include "core/binary/header_macros.h"
#include "core/resolve/needs.h"
#include "core/resolve/parts.h"
#include "core/resolve/soundness.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

struct GlooOption {
  const char* macro;
  const char* feature;
  const char* static_library;
  const char* static_package;
};

constexpr std::array<GlooOption, 8> kGlooOptions = {{
    {"GLOO_HAVE_TRANSPORT_TCP", "tcp", "", ""},
    {"GLOO_HAVE_TRANSPORT_TCP_TLS", "tls", "", ""},
    {"GLOO_HAVE_TRANSPORT_IBVERBS", "ibverbs", "", "IBVerbs"},
    {"GLOO_HAVE_TRANSPORT_UV", "uv", "uv", ""},
    {"GLOO_USE_REDIS", "redis", "hiredis", ""},
    {"GLOO_USE_MPI", "mpi", "", "MPI"},
    {"GLOO_USE_NCCL", "nccl", "", ""},
    {"GLOO_USE_RCCL", "rccl", "", ""},
}};

Variables read_gloo_config(Host& host, Install& install) {
  std::string config = join_path(install.include_dir, "gloo/config.h");
  // A build tree keeps config.h beside the library, apart from the other headers.
  if (const auto built = join_path(parent_of(install.library), "config.h");
      !host.is_file(config) && ends_with(built, "/gloo/config.h") && host.is_file(built)) {
    config = built;
    install.more_include_dirs.push_back(parent_of(parent_of(built)));
    install.more_entries["Gloo_INCLUDE_DIR"] =
        install.include_dir + ";" + install.more_include_dirs.back();
  }
  Strings names = {"GLOO_VERSION_MAJOR", "GLOO_VERSION_MINOR", "GLOO_VERSION_PATCH"};
  const Strings version_names = names;
  names.emplace_back("GLOO_USE_IBVERBS");
  for (const auto& option : kGlooOptions) names.emplace_back(option.macro);
  Variables macros = read_macros(host, config, names);
  install.version = version_from_macros(macros, version_names);
  if (macros.empty()) {
    install.notes.emplace_back(
        "without gloo/config.h, its version and features could not be verified");
    if (defines_symbol(host, install.binary, "_ZN4gloo9transport7ibverbs*") == Answer::kYes)
      macros["GLOO_USE_IBVERBS"] = "1";
  }
  // Before 2019 there was only this macro.
  macros.emplace("GLOO_HAVE_TRANSPORT_IBVERBS", macros["GLOO_USE_IBVERBS"]);
  return macros;
}

void check_string_abi(Finder& finder, const std::string& library, Install& install) {
  const Strings abis = string_abis(finder.host(), library, "4gloo");
  const bool cxx11 = finder.toolchain().cxx11_abi;
  if (!has(abis, cxx11 ? "old" : "cxx11")) return;
  const std::string flag = "-D_GLIBCXX_USE_CXX11_ABI=";
  const std::string theirs = flag + (cxx11 ? "0" : "1");
  const std::string ours = flag + (cxx11 ? "1" : "0");
  install.refuse(Reason::kAbiMismatch,
                 (abis.size() > 1 ? "part of " : "") + library + " was built with " + theirs +
                     ", and this build uses " + ours,
                 "rebuild " + name_of(library) + " with " + ours + " in all its objects");
}

// libgloo_cuda and libgloo_hip. One that cannot be linked costs only its feature.
void add_device_library(Finder& finder, const std::string& name, bool with_nccl, Install& install) {
  Install part;
  const std::string stem = join_path(parent_of(install.library), "libgloo_" + name);
  for (const auto& path :
       {finder.inputs().path(finder.inputs().value("Gloo_" + upper(name) + "_LIBRARY")),
        stem + (install.is_static ? ".a" : ".so"), stem + (install.is_static ? ".so" : ".a")}) {
    const FileKind kind = finder.host().stat(path).kind;
    if (part.library.empty() && kind != FileKind::kAbsent && kind != FileKind::kDirectory)
      part.library = path;
  }
  if (part.library.empty()) return;
  check_library_file(finder, part);
  if (part.usable()) check_string_abi(finder, part.binary, install);
  // The archive is completed by the CUDA or HIP runtime that the project links.
  if (part.usable() && part.is_static) check_position(finder, part);
  if (!part.is_static) check_component_link(finder, install, part);
  if (!part.usable()) {
    if (!finder.inputs().value("Gloo_" + upper(name) + "_LIBRARY").empty())
      install.refusal = part.refusal;
    return install.warnings.push_back("Gloo's " + name +
                                      " library is left out: " + part.refusal.detail);
  }
  Component component = {name, part.library, {}, part.link_libraries};
  if (name == "cuda") {
    add_once(component.include_dirs, finder.cuda().include_dir);
    add_once(component.link_libraries, find_plain_library(finder, part, "cudart"));
    const auto* nccl =
        with_nccl && part.is_static ? &finder.find(package_named("NCCL", "")).chosen : nullptr;
    if (nccl != nullptr && *nccl) component.link_libraries.push_back((*nccl)->library);
  }
  install.features.push_back(name);
  install.components.push_back(std::move(component));
}

void inspect_gloo(Finder& finder, const Package& /*package*/, Install& install) {
  Variables macros = read_gloo_config(finder.host(), install);
  check_string_abi(finder, install.binary, install);
  for (const auto& option : kGlooOptions) {
    if (macros[option.macro] != "1") continue;
    install.features.emplace_back(option.feature);
    if (install.is_static && *option.static_library != '\0')
      link_with(finder, install, option.static_library);
    if (install.is_static && *option.static_package != '\0')
      link_with_package(finder, install, option.static_package);
  }
  // The TLS transport may link OpenSSL or load it, and config.h does not say which.
  for (const char* name : {"ssl", "crypto"}) {
    if (install.is_static && has(install.features, "tls"))
      add_once(install.link_libraries, find_plain_library(finder, install, name));
  }
  add_once(install.link_libraries, "pthread");
  add_device_library(finder, "cuda", has(install.features, "nccl"), install);
  add_device_library(finder, "hip", false, install);
}

// Being built with the transport is not using it, and an IPoIB interface is still TCP.
void tell_gloo_transport(const Inputs& inputs, bool has_verbs_device, Install& gloo) {
  const bool is_selected = upper(inputs.environment("GLOO_DEVICE_TRANSPORT")) == "IBVERBS";
  const bool has_transport = has(gloo.features, "ibverbs");
  gloo.details["verbs_selected"] = is_selected ? "yes" : "no";
  if (is_selected && !has_transport) {
    gloo.warnings.emplace_back(
        "GLOO_DEVICE_TRANSPORT selects verbs, but this Gloo was built without it");
  } else if (!is_selected && has_transport &&
             (has_verbs_device || !inputs.environment("GLOO_SOCKET_IFNAME").empty())) {
    gloo.notes.emplace_back(
        "verbs is built in but not selected: set GLOO_DEVICE_TRANSPORT=IBVERBS (an IPoIB interface "
        "in GLOO_SOCKET_IFNAME is still TCP)");
  }
}

}  // namespace

void apply_gloo_strategy(Package& package) {
  package.inspect = inspect_gloo;
  package.advise = tell_gloo_transport;
}

}  // namespace clusterdetect
