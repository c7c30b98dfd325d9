#include "node/verify/proofs.h"

#include <algorithm>

#include "node/mpi/mpi_facts.h"
#include "node/nvidia/nvidia_facts.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

Verdict run_program(const Workshop& workshop, const Gatherer& gatherer, const std::string& name,
                    const Strings& arguments = {}) {
  Strings words = {workshop.program(name)};
  append(words, arguments);
  return judge_program("the test program", run_command({words, gatherer.timeout()}));
}

Verdict prove_verbs(Workshop& workshop, Gatherer& gatherer) {
  if (auto obstacle = workshop.obstacle(gatherer, "IBVerbs", "ibverbs")) return *obstacle;
  const auto& devices = gatherer.get<RdmaDevices>().all;
  if (devices.empty()) return skipped(kNoRdmaDevice);
  Strings names;
  for (const auto& device : devices) {
    if (device.opens()) names.push_back(device.name);
  }
  if (names.empty()) return Verdict().fail("no RDMA device's node can be opened");
  return run_program(workshop, gatherer, "ibverbs", names);
}

Verdict prove_gloo_tcp(Workshop& workshop, Gatherer& gatherer) {
  if (auto obstacle = workshop.obstacle(gatherer, "Gloo", "gloo")) return *obstacle;
  return run_program(workshop, gatherer, "gloo", {workshop.new_directory("tcp-store")});
}

Verdict prove_gloo_verbs(Workshop& workshop, Gatherer& gatherer) {
  if (auto obstacle = workshop.obstacle(gatherer, "Gloo", "gloo")) return *obstacle;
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
      workshop, gatherer, "gloo",
      {workshop.new_directory("verbs-store"), port->device.name, std::to_string(port->number),
       std::to_string(gid == nullptr ? 0 : gid->index)});
}

Verdict prove_nccl_version(Workshop& workshop, Gatherer& gatherer) {
  if (auto obstacle = workshop.obstacle(gatherer, "NCCL", "nccl")) return *obstacle;
  return run_program(workshop, gatherer, "nccl");
}

Verdict prove_nccl_allreduce(Workshop& workshop, Gatherer& gatherer) {
  if (auto obstacle = workshop.obstacle(gatherer, "NCCL", "nccl")) return *obstacle;
  if (gatherer.get<GpuPresence>().count == 0) return skipped("no NVIDIA GPU");
  if (auto obstacle = workshop.obstacle(gatherer, "NCCL", "nccl_allreduce")) return *obstacle;
  return run_program(workshop, gatherer, "nccl_allreduce");
}

// `Kinds` are gathered from the start, since their deadline does not wait for the builds.
template <class... Kinds>
Check proof(const std::string& id, std::string description, std::string fix, Workshop& workshop,
            const std::function<Verdict(Workshop&, Gatherer&)>& prove) {
  return {id,
          std::move(description),
          std::move(fix),
          [&workshop, prove](Gatherer& gatherer) { return prove(workshop, gatherer); },
          [](Gatherer& gatherer) { gatherer.start<Detection>(), (gatherer.start<Kinds>(), ...); },
          "docs/verify.md#checks"};
}

Check build_proof(Workshop& workshop, const std::string& package) {
  const std::string key = lower(package);
  return proof(key + ".build", "A program that uses " + package + " compiles and links",
               "`detect explain " + key + "` shows which copy was chosen, and the others", workshop,
               [package, key](Workshop& shop, Gatherer& gatherer) {
                 return shop.build(gatherer, package, key);
               });
}

}  // namespace

Checks verify_checks(Workshop& workshop, const MpiJob& job) {
  constexpr const char* kAskDoctor = "`detect doctor --only rdma,limits` looks for the cause";
  return {
      build_proof(workshop, "IBVerbs"),
      proof<RdmaDevices>("ibverbs.memory", "Each RDMA device opens and registers memory",
                         kAskDoctor, workshop, prove_verbs),
      build_proof(workshop, "Gloo"),
      proof(
          "gloo.tcp", "Gloo does an allreduce over loopback TCP",
          "see that the loopback interface is up, and that no other libgloo is on LD_LIBRARY_PATH",
          workshop, prove_gloo_tcp),
      proof<RdmaPorts>("gloo.ibverbs", "Gloo does an allreduce over verbs", kAskDoctor, workshop,
                       prove_gloo_verbs),
      build_proof(workshop, "NCCL"),
      proof("nccl.version", "The NCCL that loads has the header's version",
            "take the other NCCL off LD_LIBRARY_PATH and LD_PRELOAD, or build against it", workshop,
            prove_nccl_version),
      proof<GpuPresence>("nccl.allreduce", "NCCL does an allreduce over this node's GPUs",
                         "run `detect doctor`, then this again with NCCL_DEBUG=WARN and --json",
                         workshop, prove_nccl_allreduce),
      build_proof(workshop, "MPI"),
      proof<MpiSetup>(
          "mpi.run", "The launcher starts one world, and its ranks exchange data",
          "read the launcher's output, which --json keeps", workshop,
          [job](Workshop& shop, Gatherer& gatherer) { return prove_mpi(shop, gatherer, job); }),
  };
}

}  // namespace clusterdetect
