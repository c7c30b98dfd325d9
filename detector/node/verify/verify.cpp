#include "node/verify/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "node/verify/checks.h"
#include "process/groups.h"
#include "report/installation.h"

namespace clusterdetect {
namespace {

constexpr double kRunTimeout = 60;

ProjectSources read_sources() {
  ProjectSources sources{{}, module_directory()};
  for (const std::string name :
       {"CMakeLists.txt", "say.h", "chosen.h", "ibverbs.cpp", "gloo.cpp", "nccl.cpp",
        "nccl_allreduce.cpp", "mpi.cpp", "rdmacm.cpp", "ucx.cpp", "libfabric.cpp", "hccl.cpp"}) {
    sources.files[name] = read_template("verify/" + name);
  }
  const std::string generic = read_template("verify/described.cpp.in");
  Strings described;
  for (const auto& package : all_packages()) {
    // The programs of these ask for the version themselves.
    if (has({"NCCL", "RCCL", "HCCL"}, package.name)) continue;
    described.push_back(package.name);
    const std::string code =
        replace_all(replace_all(generic, "@HEADER@", package.header), "@NAME@", package.name);
    sources.files[described_program(package) + ".cpp"] =
        replace_all(code, "@SYMBOLS@", join(package.symbols, "\", \""));
  }
  sources.files["described.txt"] = join(described, "\n") + "\n";
  return sources;
}

// Less what CMake must work out itself, and requirements, which must not stop the other builds.
Variables definitions_of(const Variables& variables) {
  const Strings left_out = {"CMAKE_BINARY_DIR", "CMAKE_SOURCE_DIR", "ClusterDetect_REQUIRE"};
  Variables definitions;
  for (const auto& [name, value] : variables) {
    if (has(left_out, name) || starts_with(name, "ClusterDetect__") || contains(name, "_IMPLICIT_"))
      continue;
    definitions[name] = value;
  }
  return definitions;
}

// Detection refuses a launcher that is pinned beside another MPI. Here that pair is to be tried.
Strings launcher_words(const VerifyOptions& options, Host& host, Variables& variables) {
  constexpr const char* kPin = "MPIEXEC_EXECUTABLE";
  if (host.is_rooted() || host.is_replay()) return {};
  Strings words = shell_words(options.launcher);
  const Inputs inputs(host, variables);
  const bool selects_mpi_otherwise =
      inputs.given("MPI_C_COMPILER") || inputs.given("MPI_CXX_COMPILER");
  if (selects_mpi_otherwise && !inputs.variable(kPin).empty()) {
    if (words.empty()) words = {inputs.variable(kPin)};
    variables.erase(kPin);
  }
  if (words.empty()) return words;
  const std::string program = inputs.program(words[0]);
  if (program.empty()) throw InputError(fmt::format("the launcher {} is not a program", words[0]));
  words[0] = program;
  return words;
}

}  // namespace

RunStatus run_verify(const Session& session, const VerifyOptions& options) {
  Config config = config_of(options.checks, read_config_text(options.checks));
  config.timeout = config.timeout.value_or(kRunTimeout);
  Variables variables = session.variables();
  const MpiJob job{options.ranks, launcher_words(options, *session.host(), variables)};
  const auto gatherer =
      make_gatherer(session.with_variables(variables), config, packages_on_request());
  const Report& report = gatherer->get<Detection>().report;
  const RunStatus detected = print_problems(report);
  if (detected == RunStatus::kBadInput) return detected;

  const DeferredInterrupt deferred;  // until the project has removed its directory
  TestProject project(read_sources, definitions_of(variables));
  return std::max(detected,
                  run_and_report("verify", verify_checks(project, job), options.checks, *gatherer));
}

}  // namespace clusterdetect
