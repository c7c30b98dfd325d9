// Whether the libibverbs that will load has a provider for each device.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/rdma/nccl_settings.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

constexpr std::string_view kPrivateVersion = "IBVERBS_PRIVATE_";

struct Provider {
  std::string name;
  bool is_registered = false;  // by a driver line or RDMAV_DRIVERS
  std::string path;            // empty if the library would find none
  std::string other_release;   // a file for another private ABI
  Strings unmet;               // sentences on what it needs in vain
};

struct VerbsLibrary {
  std::string path;
  std::string abi;  // the NN of libNAME-rdmavNN.so; * if the library does not tell
  std::string config_directory;
  std::string provider_directory;
  std::vector<Provider> providers;
};

// The compiled-in strings that say where providers come from.
const Strings& provider_strings(Host& host, const std::string& path) {
  return host.ask("verbs-provider-strings " + path, [&](const Machine& machine) {
    constexpr std::uint64_t kLargestLibrary = std::uint64_t{8} << 20;
    Fact found;
    const std::string bytes = machine.open(path).read(0, kLargestLibrary);
    for (const auto& text : split(bytes, std::string_view("\0", 1))) {
      const bool is_path = text[0] == '/' && text.size() < 4096;
      if (is_path && (ends_with(text, "libibverbs.d") || contains(text, "/lib%s-rdmav"))) {
        found.push_back(text);
      }
    }
    return found;
  });
}

class LibraryReader {
 public:
  LibraryReader(Host& host, Loader& loader, const std::string& path)
      : host_(host), loader_(loader), binary_(loader.binary(path)) {
    library_.path = path;
    library_.abi = "*";
    for (const auto& version : binary_.versions_defined) {
      if (starts_with(version, kPrivateVersion))
        library_.abi = version.substr(kPrivateVersion.size());
    }
    const std::string own_config = parent_of(parent_of(path)) + "/etc/libibverbs.d";
    library_.config_directory = host.is_directory(own_config) ? own_config : "/etc/libibverbs.d";
    library_.provider_directory = parent_of(path) + "/libibverbs";
    for (const auto& text : provider_strings(host, path)) {
      if (ends_with(text, ".d")) library_.config_directory = text;
      if (ends_with(text, ".so")) library_.provider_directory = parent_of(text);
    }
  }

  VerbsLibrary read(const Strings& wanted) {
    Variables registered = registered_drivers();
    for (const auto& [name, stem] : registered) {
      library_.providers.push_back(read_provider(name, stem, has(wanted, name)));
      library_.providers.back().is_registered = true;
    }
    for (const auto& name : wanted) {
      if (registered.count(name) == 0) library_.providers.push_back(read_provider(name, "", true));
    }
    return library_;
  }

 private:
  // Names, each with the stem of its file if that was given as a path.
  Variables registered_drivers() {
    const std::string listed = env_value(host_, "RDMAV_DRIVERS");
    Strings entries = split(listed.empty() ? env_value(host_, "IBV_DRIVERS") : listed, ":;");
    for (const auto& file : host_.list(library_.config_directory)) {
      const std::string text = read_value(host_, join_path(library_.config_directory, file));
      for (const auto& line : split(text, "\n")) {
        const Strings words = split(line, " \t");
        if (words.size() > 1 && words[0] == "driver") entries.push_back(words[1]);
      }
    }
    Variables drivers;
    for (const auto& entry : entries) {
      const bool is_path = starts_with(entry, "/") && starts_with(name_of(entry), "lib");
      drivers[is_path ? name_of(entry).substr(3) : entry] = is_path ? entry : "";
    }
    return drivers;
  }

  Provider read_provider(const std::string& name, std::string stem, bool is_wanted) {
    if (stem.empty()) stem = join_path(library_.provider_directory, "lib" + name);
    const std::string ending = fmt::format("-rdmav{}.so", library_.abi);
    Provider provider{name, false, first_file(stem + ending), {}, {}};
    if (provider.path.empty()) provider.path = loader_.find(name_of(stem) + ending).path;
    if (!is_wanted) return provider;
    if (provider.path.empty()) {
      provider.other_release = first_file(stem + "-rdmav*.so");
    } else {
      add_unmet_needs(provider, provider.path);
    }
    // NCCL and UCX also load this one by name, and may get another copy.
    const std::string direct = loader_.find(fmt::format("lib{}.so.1", name)).path;
    if (!direct.empty() && !host_.same_file(direct, provider.path) &&
        host_.same_file(loader_.find("libibverbs.so.1").path, library_.path)) {
      add_unmet_needs(provider, direct);
    }
    return provider;
  }

  std::string first_file(const std::string& pattern) {
    for (const auto& path : host_.glob(pattern)) {
      if (host_.is_file(path)) return path;
    }
    return {};
  }

  void add_unmet_needs(Provider& provider, const std::string& path) {
    const Binary& binary = loader_.binary(path);
    if (!binary.problem.empty()) {
      provider.unmet.push_back(fmt::format("{} cannot be loaded: {}", path, binary.problem));
    }
    for (const auto& need : binary.versions_needed) {
      if (starts_with(need.library, "libibverbs") && !has(binary_.versions_defined, need.version)) {
        provider.unmet.push_back(
            fmt::format("{} needs {}, which {} does not define: they are from different releases",
                        path, need.version, library_.path));
      }
    }
  }

  Host& host_;
  Loader& loader_;
  Binary binary_;
  VerbsLibrary library_;
};

struct VerbsLibraries {
  static constexpr const char* kSubject = "libibverbs and its providers";
  static VerbsLibraries gather(Gatherer& gatherer);
  // The one that the loader picks, then the one that a conda environment's own programs get.
  std::vector<VerbsLibrary> copies;
};

VerbsLibraries VerbsLibraries::gather(Gatherer& gatherer) {
  const auto& devices = gatherer.get<RdmaDevices>().all;
  if (devices.empty()) return {};
  Strings wanted;
  for (const auto& device : devices) add_once(wanted, device.provider);
  Host& host = gatherer.host();
  Loader loader = native_loader(host);
  const auto loadable = [&](const std::string& name) {
    std::string path = name.empty() || contains(name, "/") ? name : loader.find(name).path;
    return !path.empty() && loader.binary(path).kind == BinaryKind::kShared ? path : "";
  };
  Strings paths;
  for (const std::string& name : Strings{gatherer.get<NcclSettings>().verbs_library.value,
                                         "libibverbs.so", "libibverbs.so.1"}) {
    if (paths.empty()) add_once(paths, loadable(name));
  }
  const std::string conda = env_value(host, "CONDA_PREFIX");
  const std::string own = conda.empty() ? "" : loadable(join_path(conda, "lib/libibverbs.so.1"));
  if (paths.empty() || !host.same_file(paths[0], own)) add_once(paths, own);
  VerbsLibraries libraries;
  for (const auto& path : paths) {
    libraries.copies.push_back(LibraryReader(host, loader, path).read(wanted));
  }
  return libraries;
}

void judge_provider(Verdict& verdict, const VerbsLibrary& library, const Provider& provider,
                    const std::string& devices) {
  constexpr const char* kOneSource =
      "install libibverbs and its providers from one source (the system's packages, the vendor's "
      "OFED or conda's rdma-core), and take any other copy off LD_LIBRARY_PATH";
  const std::string file = fmt::format("lib{}-rdmav{}.so", provider.name, library.abi);
  for (const auto& sentence : provider.unmet) verdict.fail(sentence, kOneSource);
  if (!provider.other_release.empty()) {
    verdict.fail(fmt::format("{} loads {} ({}{}), but {} is from another release", library.path,
                             file, kPrivateVersion, library.abi, provider.other_release),
                 kOneSource);
  } else if (provider.path.empty()) {
    verdict.fail(fmt::format("{}: the {} provider is missing: no {} in {}", devices, provider.name,
                             file, library.provider_directory));
  } else if (!provider.is_registered) {
    verdict.fail(fmt::format("{}: the {} provider is not registered: no {}.driver in {}", devices,
                             provider.name, provider.name, library.config_directory),
                 fmt::format("reinstall the providers (ibverbs-providers on Debian), or export "
                             "RDMAV_DRIVERS={}",
                             provider.name));
  } else if (provider.unmet.empty()) {
    verdict.pass(fmt::format("{}: {}", devices, provider.path));
  }
}

void judge_unknown_driver(Verdict& verdict, const VerbsLibrary& library,
                          const std::string& devices) {
  Strings usable;
  for (const auto& provider : library.providers) {
    if (provider.is_registered && !provider.path.empty()) usable.push_back(provider.name);
  }
  if (usable.empty()) {
    verdict.fail(fmt::format("{}: {} has no provider at all", devices, library.path));
  } else {
    verdict.warn(fmt::format("{}: sysfs does not name the driver; the providers are {}", devices,
                             join(usable, ", ")),
                 "see whether ibv_devinfo lists the device");
  }
}

Verdict judge_providers(const RdmaDevices& devices, const VerbsLibraries& libraries,
                        const RdmaRole& role) {
  if (devices.all.empty()) return skipped(kNoRdmaDevice);
  if (libraries.copies.empty()) {
    if (role.kind != RdmaRole::Kind::kFabric) {
      return skipped("there is no libibverbs, and ordinary Ethernet cards need none");
    }
    return Verdict().fail(
        "the loader finds no libibverbs.so.1, so programs fall back to TCP",
        "install the run-time packages: libibverbs1 and ibverbs-providers (Debian, Ubuntu), "
        "libibverbs (RHEL) or rdma-core (conda); headers are not needed");
  }
  std::map<std::string, Strings> users;
  for (const auto& device : devices.all) users[device.provider].push_back(device.name);
  Verdict verdict;
  for (const auto& library : libraries.copies) {
    if (users.count("") > 0) judge_unknown_driver(verdict, library, join(users[""], ", "));
    Strings unneeded;
    for (const auto& provider : library.providers) {
      if (users.count(provider.name) > 0) {
        judge_provider(verdict, library, provider, join(users[provider.name], ", "));
      } else if (provider.path.empty()) {
        unneeded.push_back(provider.name);
      }
    }
    if (!unneeded.empty()) verdict.note("missing, and not needed here: " + join(unneeded, ", "));
  }
  return role.weigh(verdict);
}

}  // namespace

Checks provider_checks() {
  return {make_check("rdma.providers", "libibverbs loads, with a provider for each device",
                     "install ibverbs-providers (Debian, Ubuntu), libibverbs (RHEL) or rdma-core "
                     "(conda)",
                     judge_providers)};
}

}  // namespace clusterdetect
