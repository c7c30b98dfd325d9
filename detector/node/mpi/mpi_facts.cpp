#include "node/mpi/mpi_facts.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "core/binary/binary.h"
#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

using Kind = LauncherKind;

bool links(Host& host, const std::string& path, std::string_view library) {
  const Strings needed = read_binary(host, path).needed;
  return std::any_of(needed.begin(), needed.end(),
                     [&](const std::string& name) { return starts_with(name, library); });
}

std::string launcher_of(const Install& install) {
  const auto found = install.programs.find(Role::kLauncher);
  return found == install.programs.end() ? "" : found->second;
}

Kind own_kind(const Install& install) {
  if (install.vendor.empty() || install.vendor == "Cray MPICH") return Kind::kUnknown;
  if (install.vendor != "Open MPI") return Kind::kHydra;
  return compare_versions(install.version, "5") >= 0 ? Kind::kOpenMpi5 : Kind::kOpenMpi4;
}

Kind kind_of(Host& host, const std::string& program, const Outcome* outcome) {
  const std::string name = name_of(program);
  const std::string directory = parent_of(program);
  if (name == "srun") return Kind::kSrun;
  if (contains(name, "hydra") || contains(name, "gforker") || ends_with(name, ".mpich")) {
    return Kind::kHydra;
  }
  if (name == "orterun" || links(host, program, "libopen-rte")) return Kind::kOpenMpi4;
  if (starts_with(name, "prte") || links(host, program, "libpmix")) return Kind::kOpenMpi5;
  const auto is_beside = [&](const char* other) {
    return exists(host, join_path(directory, other));
  };
  if (ends_with(name, ".openmpi")) return is_beside("prterun") ? Kind::kOpenMpi5 : Kind::kOpenMpi4;
  if (directory == "/usr/bin") return Kind::kUnknown;  // every MPI's programs stand there
  if (is_beside("hydra_pmi_proxy") || is_beside("mpiexec.hydra")) return Kind::kHydra;
  if (is_beside("prterun")) return Kind::kOpenMpi5;
  if (is_beside("orted")) return Kind::kOpenMpi4;
  if (outcome == nullptr) return Kind::kUnknown;
  for (const Install* install : outcome->candidates()) {
    if (host.same_file(join_path(install->prefix, "bin"), directory)) return own_kind(*install);
  }
  return Kind::kUnknown;
}

}  // namespace

LauncherProgram identify_launcher(Host& host, const std::string& path, const Report& report) {
  const std::string real =
      host.real_path(starts_with(path, "/") ? path : join_path(host.working_directory(), path));
  return {path, real, kind_of(host, real, report.outcome("mpi"))};
}

std::string LauncherProgram::describe() const {
  Strings remarks;
  if (kind == Kind::kHydra) remarks.emplace_back("MPICH's Hydra");
  if (kind == Kind::kOpenMpi4) remarks.emplace_back("Open MPI's");
  if (kind == Kind::kOpenMpi5) remarks.emplace_back("Open MPI 5's");
  if (real_path != path) remarks.push_back(real_path);
  return remarks.empty() ? path : fmt::format("{} ({})", path, join(remarks, ", "));
}

MpiSetup MpiSetup::gather(Gatherer& gatherer) {
  const Report& report = gatherer.get<Detection>().report;
  const Outcome* outcome = report.outcome("mpi");
  MpiSetup setup;
  if (outcome == nullptr) return setup;
  setup.install = outcome->chosen;
  setup.refusal = outcome->refusal;
  if (!setup.install) return setup;

  Host& host = gatherer.host();
  const auto identify = [&](const std::string& path) {
    return identify_launcher(host, path, report);
  };
  setup.links_pmix =
      !setup.install->binary.empty() && links(host, setup.install->binary, "libpmix");
  setup.has_srun = !find_tool(host, "srun").empty();
  const std::string chosen = launcher_of(*setup.install);
  if (!chosen.empty()) setup.chosen_launcher = identify(chosen);
  for (const char* name : {"mpiexec", "mpirun"}) {
    const std::string path = find_tool(host, name);
    if (!path.empty()) setup.launchers_on_path.push_back(identify(path));
  }
  // The chosen one may be a mistaken pin.
  const std::string plain = join_path(setup.install->prefix, "bin/mpiexec");
  for (const auto& path : {chosen, plain, plain + (setup.is_open_mpi() ? ".openmpi" : ".mpich")}) {
    if (!host.is_program(path) || !setup.mismatch(identify(path).kind).empty()) continue;
    setup.matching_launcher = path;
    break;
  }
  return setup;
}

std::string MpiSetup::name() const {
  if (!install) return "no MPI";
  return std::string(
      trim((install->vendor.empty() ? "MPI" : install->vendor) + " " + install->version));
}

bool MpiSetup::needs_pmix() const {
  return is_open_mpi() ? own_kind(*install) == Kind::kOpenMpi5 : links_pmix;
}

std::string MpiSetup::mismatch(LauncherKind kind) const {
  constexpr const char* kSingletons = "every process would be rank 0 of a world of its own";
  const Kind own = install ? own_kind(*install) : Kind::kUnknown;
  if (kind == Kind::kHydra && own == Kind::kHydra && links_pmix) {
    return fmt::format("the library was built for PMIx, which Hydra does not serve, so {}",
                       kSingletons);
  }
  if ((kind == Kind::kHydra && is_open_mpi()) ||
      (kind == Kind::kOpenMpi5 && own == Kind::kOpenMpi4)) {
    return kSingletons;
  }
  if ((kind == Kind::kOpenMpi4 || kind == Kind::kOpenMpi5) && own == Kind::kHydra && !links_pmix) {
    return fmt::format("the job would abort, or {}", kSingletons);
  }
  return {};
}

std::string MpiSetup::advice() const {
  if (!matching_launcher.empty()) return "start the job with " + matching_launcher;
  if (needs_pmix() && !is_open_mpi()) {
    return "use a PMIx launcher (srun --mpi=pmix, or Open MPI's mpiexec), or install an MPICH that "
           "was built for Hydra; `detect verify` proves the pair";
  }
  return fmt::format("install the mpiexec of {}, and start the job with it", name());
}

}  // namespace clusterdetect
