#include "node/verify/checks.h"

#include <algorithm>

#include "node/ascend/ascend_facts.h"
#include "node/mpi/mpi_facts.h"
#include "node/nvidia/nvidia_facts.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

Verdict run_program(const TestProject& project, const Gatherer& gatherer, const std::string& name,
                    const Strings& arguments = {}) {
  Strings words = {project.program(name)};
  append(words, arguments);
  return judge_program("the test program", run_command({words, gatherer.timeout()}));
}

Verdict verify_verbs(TestProject& project, Gatherer& gatherer) {
  if (auto obstacle = project.why_cannot_run(gatherer, "IBVerbs", "ibverbs")) return *obstacle;
  const auto& devices = gatherer.get<RdmaDevices>().all;
  if (devices.empty()) return skipped(kNoRdmaDevice);
  Strings names;
  for (const auto& device : devices) {
    if (device.opens()) names.push_back(device.name);
  }
  if (names.empty()) return Verdict().fail("no RDMA device's node can be opened");
  return run_program(project, gatherer, "ibverbs", names);
}

Verdict verify_gloo_tcp(TestProject& project, Gatherer& gatherer) {
  if (auto obstacle = project.why_cannot_run(gatherer, "Gloo", "gloo")) return *obstacle;
  return run_program(project, gatherer, "gloo", {project.new_directory("tcp-store")});
}

Verdict verify_gloo_verbs(TestProject& project, Gatherer& gatherer) {
  if (auto obstacle = project.why_cannot_run(gatherer, "Gloo", "gloo")) return *obstacle;
  const Report& report = gatherer.get<Detection>().report;
  const Install* gloo = report.chosen("gloo");
  if (gloo == nullptr || !has(gloo->features, "ibverbs"))
    return skipped("this Gloo has no verbs transport");
  if (report.chosen("ibverbs") == nullptr)
    return skipped("verbs is switched off, or has no headers");
  const RdmaPorts& ports = gatherer.get<RdmaPorts>();
  // Gloo needs reliable connections, which EFA lacks and iWARP makes another way.
  const auto port = std::find_if(ports.all.begin(), ports.all.end(), [](const RdmaPort& one) {
    return one.is_active() && one.device.opens() && !one.device.is_efa() && !one.device.is_iwarp;
  });
  if (port == ports.all.end()) {
    if (!ports.problems.empty()) return Verdict().error(ports.problems[0]);
    return skipped("no active InfiniBand or RoCE port can be opened");
  }
  const Gid* gid = port->best_gid();
  return run_program(
      project, gatherer, "gloo",
      {project.new_directory("verbs-store"), port->device.name, std::to_string(port->number),
       std::to_string(gid == nullptr ? 0 : gid->index)});
}

using Verifier = std::function<Verdict(TestProject&, Gatherer&)>;

// The arguments that chosen.h reads.
Strings chosen_copy(const TestProject& project, Gatherer& gatherer, const std::string& package) {
  const Install* chosen = gatherer.get<Detection>().report.chosen(lower(package));
  if (chosen == nullptr || project.has_toolchain_file(gatherer.host())) return {};
  return {chosen->binary, chosen->version};
}

// For a package's program that needs nothing of this node.
Verifier by_running(const std::string& package, std::string program = {}) {
  if (program.empty()) program = lower(package);
  return [package, program](TestProject& project, Gatherer& gatherer) {
    const auto obstacle = project.why_cannot_run(gatherer, package, program);
    return obstacle
               ? *obstacle
               : run_program(project, gatherer, program, chosen_copy(project, gatherer, package));
  };
}

Verdict verify_rdmacm(TestProject& project, Gatherer& gatherer) {
  if (auto obstacle = project.why_cannot_run(gatherer, "RDMACM", "rdmacm")) return *obstacle;
  const auto& devices = gatherer.get<RdmaDevices>().all;
  if (std::all_of(devices.begin(), devices.end(), std::mem_fn(&RdmaDevice::is_efa))) {
    return skipped("no InfiniBand, RoCE or iWARP device");
  }
  return run_program(project, gatherer, "rdmacm");
}

Verdict verify_libfabric(TestProject& project, Gatherer& gatherer) {
  if (auto obstacle = project.why_cannot_run(gatherer, "Libfabric", "libfabric")) return *obstacle;
  const auto& devices = gatherer.get<RdmaDevices>().all;
  const bool has_efa = std::any_of(devices.begin(), devices.end(), [](const RdmaDevice& device) {
    return device.is_efa() && device.opens();
  });
  return run_program(project, gatherer, "libfabric", has_efa ? Strings{"efa"} : Strings{});
}

Verdict verify_hccl(TestProject& project, Gatherer& gatherer) {
  if (auto obstacle = project.why_cannot_run(gatherer, "HCCL", "hccl")) return *obstacle;
  // The library needs the driver's, which a machine that only builds does not have.
  const auto& driver = gatherer.get<AscendDriver>();
  if (!driver.has_libraries && !driver.has_version_file) return skipped("no Ascend driver");
  return run_program(project, gatherer, "hccl", chosen_copy(project, gatherer, "HCCL"));
}

Verdict verify_nccl_allreduce(TestProject& project, Gatherer& gatherer) {
  if (auto obstacle = project.why_cannot_run(gatherer, "NCCL", "nccl")) return *obstacle;
  if (gatherer.get<GpuPresence>().count == 0) return skipped("no NVIDIA GPU");
  if (auto obstacle = project.why_cannot_run(gatherer, "NCCL", "nccl_allreduce")) return *obstacle;
  return run_program(project, gatherer, "nccl_allreduce");
}

// `Kinds` are gathered from the start, since their deadline does not wait for the builds.
template <class... Kinds>
Check verify_check(const std::string& id, std::string description, std::string fix,
                   TestProject& project, const Verifier& verifier) {
  return {id,
          std::move(description),
          std::move(fix),
          [&project, verifier](Gatherer& gatherer) { return verifier(project, gatherer); },
          [](Gatherer& gatherer) { gatherer.start<Detection>(), (gatherer.start<Kinds>(), ...); },
          "docs/verify.md#checks"};
}

Check build_check(TestProject& project, const std::string& package, std::string program = {}) {
  const std::string key = lower(package);
  if (program.empty()) program = key;
  return verify_check(key + ".build", "A program that uses " + package + " compiles and links",
                      "`detect explain " + key + "` shows which copy was chosen, and the others",
                      project, [package, program](TestProject& built, Gatherer& gatherer) {
                        return built.build(gatherer, package, program);
                      });
}

Check load_check(TestProject& project, const std::string& name) {
  const Package& package = package_named(name, "");
  return verify_check(
      package.key() + ".load", "The " + name + " that loads is the chosen one",
      "take the other " + name + " off LD_LIBRARY_PATH and LD_PRELOAD, or build against it",
      project, by_running(name, described_program(package)));
}

}  // namespace

Checks verify_checks(TestProject& project, const MpiJob& job) {
  constexpr const char* kAskDoctor = "`detect doctor --only rdma,limits` looks for the cause";
  Checks checks = {
      build_check(project, "IBVerbs"),
      load_check(project, "IBVerbs"),
      verify_check<RdmaDevices>("ibverbs.memory", "Each RDMA device opens and registers memory",
                                kAskDoctor, project, verify_verbs),
      build_check(project, "Gloo"),
      load_check(project, "Gloo"),
      verify_check(
          "gloo.tcp", "Gloo does an allreduce over loopback TCP",
          "see that the loopback interface is up, and that no other libgloo is on LD_LIBRARY_PATH",
          project, verify_gloo_tcp),
      verify_check<RdmaPorts>("gloo.ibverbs", "Gloo does an allreduce over verbs", kAskDoctor,
                              project, verify_gloo_verbs),
      build_check(project, "NCCL"),
      verify_check("nccl.version", "The NCCL that loads has the header's version",
                   "take the other NCCL off LD_LIBRARY_PATH and LD_PRELOAD, or build against it",
                   project, by_running("NCCL")),
      verify_check<GpuPresence>(
          "nccl.allreduce", "NCCL does an allreduce over this node's GPUs",
          "run `detect doctor`, then this again with NCCL_DEBUG=WARN and --json", project,
          verify_nccl_allreduce),
      build_check(project, "MPI"),
      load_check(project, "MPI"),
      verify_check<MpiSetup>("mpi.run",
                             "The launcher starts one world, and its ranks exchange data",
                             "read the launcher's output, which --json keeps", project,
                             [job](TestProject& built, Gatherer& gatherer) {
                               return verify_mpi(built, gatherer, job);
                             }),
      build_check(project, "RDMACM"),
      load_check(project, "RDMACM"),
      verify_check<RdmaDevices>(
          "rdmacm.channel", "The RDMA connection manager opens a channel",
          "modprobe rdma_ucm, and pass /dev/infiniband/rdma_cm into a container", project,
          verify_rdmacm),
      build_check(project, "UCX"),
      load_check(project, "UCX"),
      verify_check("ucx.message", "A UCX worker sends itself a message",
                   "see that UCX_TLS and UCX_NET_DEVICES name what `ucx_info -d` lists", project,
                   by_running("UCX")),
      build_check(project, "Libfabric"),
      load_check(project, "Libfabric"),
      verify_check<RdmaDevices>(
          "libfabric.provider", "libfabric opens a provider, on EFA its own",
          "see that FI_PROVIDER names what `fi_info -l` lists; EFA needs a build with its provider",
          project, verify_libfabric),
      build_check(project, "RCCL"),
      verify_check("rccl.version", "The RCCL that loads has the header's version",
                   "take the other RCCL off LD_LIBRARY_PATH and LD_PRELOAD, or build against it",
                   project, by_running("RCCL")),
      build_check(project, "HCCL"),
      verify_check<AscendDriver>("hccl.load", "HCCL loads, with all that it needs",
                                 "source the CANN toolkit's set_env.sh", project, verify_hccl),
  };
  for (const auto& package : all_packages()) {
    const auto is_its_build = [&](const Check& check) {
      return check.id == package.key() + ".build";
    };
    if (std::any_of(checks.begin(), checks.end(), is_its_build)) continue;
    checks.push_back(build_check(project, package.name, described_program(package)));
    checks.push_back(load_check(project, package.name));
  }
  return checks;
}

std::string described_program(const Package& package) {
  return "described_" + package.key();
}

}  // namespace clusterdetect
