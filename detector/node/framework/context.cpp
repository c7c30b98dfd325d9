#include "node/framework/context.h"

#include <algorithm>

#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

bool is_any_set(Host& host, const Strings& names) {
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& name) { return host.env(name).has_value(); });
}

// A shell that a scheduler has adopted, as for ssh into a job, has only the control group.
Scheduler read_scheduler(Host& host, const std::string& groups) {
  // Flux comes first, because it also runs inside the jobs of the others.
  if (is_any_set(host, {"FLUX_JOB_ID", "FLUX_ENCLOSING_ID"})) return Scheduler::kFlux;
  if (is_any_set(host, {"SLURM_JOB_ID", "SLURM_JOBID"}) ||
      contains_any(groups, {"/slurm/uid_", "slurmstepd.scope"})) {
    return Scheduler::kSlurm;
  }
  if (host.env("PBS_JOBID") || contains(groups, "/pbs_jobs")) return Scheduler::kPbs;
  if (host.env("LSB_JOBID") || contains(groups, "/lsf/")) return Scheduler::kLsf;
  return Scheduler::kNone;
}

}  // namespace

RunContext RunContext::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  const std::string groups = read_value(host, "/proc/self/cgroup");
  RunContext context;
  context.scheduler = read_scheduler(host, groups);
  context.has_runtime_variable =
      is_any_set(host, {"KUBERNETES_SERVICE_HOST", "container", "APPTAINER_CONTAINER",
                        "SINGULARITY_CONTAINER", "ENROOT_PID", "CH_RUNNING", "SHIFTER_RUNTIME",
                        "NVIDIA_VISIBLE_DEVICES", "ASCEND_VISIBLE_DEVICES", "AMD_VISIBLE_DEVICES"});
  if (host.env("KUBERNETES_SERVICE_HOST") || contains(groups, "kubepods")) {
    context.container = Container::kPod;
  } else if (context.has_runtime_variable || exists(host, "/.dockerenv") ||
             exists(host, "/run/.containerenv") || exists(host, "/.singularity.d") ||
             contains(groups, "/docker")) {
    context.container = Container::kPlain;
  }
  context.is_service = contains(groups, "system.slice") || host.env("INVOCATION_ID");
  return context;
}

DeviceShare device_share(Gatherer& gatherer, std::size_t installed, const std::string& directory,
                         const std::string& pattern) {
  const auto& context = gatherer.get<RunContext>();
  const std::size_t nodes =
      context.is_container() ? gatherer.host().list(directory, pattern).size() : 0;
  return {context.is_job() || context.has_runtime_variable || nodes > 0,
          nodes > 0 ? std::min(nodes, installed) : installed};
}

bool is_virtual_machine(Host& host) {
  const auto find_out = [](const Machine& machine) {
    // Only x86 has the flag. The first processor's entry is enough.
    const bool is_guest =
        contains(machine.open("/proc/cpuinfo").read_to_end(8192), " hypervisor") ||
        contains_any(machine.open("/sys/class/dmi/id/sys_vendor").read_to_end(256) +
                         machine.open("/sys/class/dmi/id/product_name").read_to_end(256),
                     {"QEMU", "KVM", "VMware", "Virtual Machine", "Compute Engine", "OpenStack"});
    return is_guest ? Fact{"yes"} : Fact{};
  };
  return !host.ask("virtual-machine", find_out).empty();
}

}  // namespace clusterdetect
