// Ascend's software: the install, the toolkit and Docker's runtime.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/path.h"
#include "node/ascend/ascend_facts.h"
#include "node/framework/pci.h"
#include "node/framework/registry.h"

namespace clusterdetect {
namespace {

struct CannToolkit {
  static constexpr const char* kSubject = "the CANN toolkit";
  static CannToolkit gather(Gatherer& gatherer);

  std::string directory;  // empty if there is none
  std::string script;
  std::string version;
};

Strings toolkit_directories(Host& host, const AscendDriver& driver) {
  Strings directories;
  for (const char* name : {"ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"}) {
    add_once(directories, tidy_path(env_value(host, name)));
  }
  const std::string install_info = read_value(host, "/etc/Ascend/ascend_cann_install.info");
  for (const auto& base :
       Strings{parse_assignments(install_info)["Install_Path"], driver.directory,
               "/usr/local/Ascend", join_path(env_value(host, "HOME"), "Ascend")}) {
    for (const char* name : {"ascend-toolkit", "cann", "nnae", "nnrt"}) {
      if (!base.empty()) add_once(directories, join_path(base, name));
    }
  }
  return directories;
}

CannToolkit CannToolkit::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  CannToolkit toolkit;
  for (const auto& directory : toolkit_directories(host, gatherer.get<AscendDriver>())) {
    if (!host.is_directory(directory)) continue;
    if (toolkit.directory.empty()) toolkit.directory = directory;
    // The variables name a version's directory, and the script stands beside it.
    for (const auto& near : {directory, directory + "/latest", parent_of(directory)}) {
      if (!host.is_file(near + "/set_env.sh")) continue;
      const std::string versions = read_value(host, directory + "/latest/version.cfg") + "\n" +
                                   read_value(host, directory + "/version.cfg");
      return {directory, near + "/set_env.sh", parse_cann_version(versions)};
    }
  }
  return toolkit;
}

void judge_install_info(Verdict& verdict, const AscendDriver& driver) {
  const char* file = AscendDriver::kInstallInfo;
  if (driver.install_info == FileKind::kUnreadable) {
    verdict.warn(fmt::format("{} cannot be read", file), fmt::format("chmod 644 {}", file));
  } else if (driver.install_info != FileKind::kFile) {
    verdict.fail(fmt::format("{} is missing", file));
  } else if (driver.named_directory.empty()) {
    verdict.fail(fmt::format("{} has no Driver_Install_Path_Param", file));
  }
  if (!driver.has_version_file) verdict.fail(driver.version_file() + " is missing");
}

void judge_ownership(Verdict& verdict, const AscendDriver& driver) {
  const FileInfo& info = driver.directory_info;
  if (info.kind != FileKind::kDirectory) return;
  if (info.owner != 0) {
    verdict.warn(fmt::format("the owner of {} is user {}, not root", driver.directory, info.owner),
                 "chown root:root " + driver.directory);
  }
  const unsigned mode = info.mode & 0777U;
  if (mode != 0755) {
    const bool others_only_read = (mode & 07U) == 05;
    verdict.add(others_only_read ? Status::kWarn : Status::kFail,
                fmt::format("{} has mode {:o}, not 755", driver.directory, mode),
                "chmod 755 " + driver.directory);
  }
}

bool has_npu(const AscendDriver& driver, const Pci& pci) {
  return !pci.npus.empty() || driver.has_version_file || driver.install_info != FileKind::kAbsent;
}

Verdict judge_cann(const AscendDriver& driver, const CannToolkit& toolkit, const Pci& pci) {
  if (!has_npu(driver, pci) && toolkit.directory.empty()) return skipped(kNoNpu);
  Verdict verdict;
  if (driver.is_in_container) {
    verdict.note("the driver's install is the host's concern; run this check there too");
  } else if (has_npu(driver, pci)) {
    judge_install_info(verdict, driver);
  } else {
    verdict.note("no driver is installed, so this machine can only build");
  }
  if (!driver.is_in_container) judge_ownership(verdict, driver);
  if (toolkit.directory.empty()) {
    return verdict.warn("no CANN toolkit with a set_env.sh was found",
                        "install the CANN toolkit, unless jobs bring it in their containers");
  }
  if (toolkit.script.empty()) {
    return verdict.fail(toolkit.directory + " has no set_env.sh", "reinstall the CANN toolkit");
  }
  verdict.traits = {{"CANN", toolkit.version}};
  return verdict.pass(fmt::format("CANN{}{}: {}", toolkit.version.empty() ? "" : " ",
                                  toolkit.version, toolkit.script));
}

// The file alone is read: the daemon may be on another host.
struct Docker {
  static constexpr const char* kSubject = "Docker's configuration";
  static constexpr const char* kFile = "/etc/docker/daemon.json";
  static Docker gather(Gatherer& gatherer);

  bool is_installed = false;
  std::string problem;
  std::string default_runtime;
  std::string ascend_runtime;  // its name
  std::string missing_program;
};

Docker Docker::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  Docker docker;
  const bool has_file = exists(host, kFile);
  docker.is_installed = has_file || !find_tool(host, "dockerd", {"/usr/bin"}).empty() ||
                        !find_tool(host, "docker", {"/usr/bin"}).empty();
  if (has_file && !host.read_text(kFile)) docker.problem = "it cannot be read";
  const std::string text = read_value(host, kFile);
  if (text.empty()) return docker;
  try {
    auto settings = nlohmann::json::parse(text);
    docker.default_runtime = settings.value("default-runtime", "");
    for (const auto& [name, runtime] : settings["runtimes"].items()) {
      const std::string program = runtime.value("path", "");
      if (!contains(lower(name + name_of(program)), "ascend")) continue;
      docker.ascend_runtime = name;
      const bool is_missing = starts_with(program, "/") && !exists(host, program);
      if (is_missing && !host.is_rooted()) docker.missing_program = program;
    }
  } catch (const nlohmann::json::exception& error) {
    docker.problem = error.what();
  }
  return docker;
}

Verdict judge_runtime(const Docker& docker, const AscendDriver& driver, const Pci& pci) {
  if (!has_npu(driver, pci) && docker.ascend_runtime.empty()) return skipped(kNoNpu);
  if (driver.is_in_container) return skipped("Docker's configuration is the host's concern");
  if (!docker.is_installed) return skipped("Docker is not installed");
  Verdict verdict;
  if (!docker.problem.empty()) {
    return verdict.error(fmt::format("{}: {}", Docker::kFile, docker.problem),
                         fmt::format("make {} readable and valid JSON", Docker::kFile));
  }
  if (docker.ascend_runtime.empty()) {
    // Docker does not start with a default that it does not know.
    return verdict.add(contains(docker.default_runtime, "ascend") ? Status::kFail : Status::kWarn,
                       fmt::format("{} registers no Ascend runtime, so containers get NPUs only by "
                                   "--device",
                                   Docker::kFile));
  }
  if (!docker.missing_program.empty()) {
    return verdict.fail(fmt::format("the runtime's program {} is missing", docker.missing_program));
  }
  if (docker.default_runtime != docker.ascend_runtime) {
    return verdict.warn(
        fmt::format("the {} runtime is not Docker's default", docker.ascend_runtime),
        fmt::format(
            R"(set "default-runtime": "{}" in {}; restart Docker once its containers may stop)",
            docker.ascend_runtime, Docker::kFile));
  }
  return verdict.pass("Docker's default runtime is " + docker.ascend_runtime);
}

}  // namespace

Checks cann_checks() {
  return {
      make_check("npu.cann", "The Ascend driver's files and the CANN toolkit are in order",
                 "reinstall the Ascend driver", judge_cann),
      make_check("npu.runtime", "Docker is configured with the Ascend runtime",
                 "install Ascend Docker Runtime, then restart Docker once its containers may stop",
                 judge_runtime),
  };
}

}  // namespace clusterdetect
