// The limits that containers and services set too low.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "node/framework/pci.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/nvidia/nvidia_facts.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

constexpr std::uint64_t kMiB = std::uint64_t{1} << 20;
constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;
constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

// The words that follow `label` on its line.
Strings words_after(std::string_view text, std::string_view label) {
  const auto start = text.find(label);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + label.size());
  return split(text.substr(0, text.find('\n')), " \t");
}

struct Memlock {
  static constexpr const char* kSubject = "the limits of this process";
  static Memlock gather(Gatherer& gatherer);

  bool is_known = false;
  std::uint64_t soft = 0;
  std::uint64_t hard = 0;
  bool has_capability = false;
  bool capability_is_bounded = false;
};

bool has_ipc_lock(const std::string& status, std::string_view set) {
  constexpr unsigned kIpcLock = 14;
  const std::string mask = join(words_after(status, set), "");
  return (std::strtoull(mask.c_str(), nullptr, 16) >> kIpcLock & 1U) != 0;
}

Memlock Memlock::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  const std::string status = read_value(host, "/proc/self/status");
  Strings limits = words_after(read_value(host, "/proc/self/limits"), "Max locked memory");
  if (limits.empty() && !status.empty()) {  // some sandboxes have no such file
    limits = host.ask("memlock", [](const Machine&) {
      rlimit limit{};
      ::getrlimit(RLIMIT_MEMLOCK, &limit);
      return Fact{std::to_string(limit.rlim_cur), std::to_string(limit.rlim_max)};
    });
  }
  if (limits.size() < 2) return {};
  // The kernel honours the capability only in the first user namespace.
  const std::string user_map = read_value(host, "/proc/self/uid_map");
  const bool is_first_namespace = user_map.empty() || ends_with(user_map, "4294967295");
  return {true, leading_number(limits[0]).value_or(kUnlimited),
          leading_number(limits[1]).value_or(kUnlimited),
          is_first_namespace && has_ipc_lock(status, "CapEff:"), has_ipc_lock(status, "CapBnd:")};
}

std::string limit_text(std::uint64_t limit) {
  return limit == kUnlimited ? "unlimited" : size_text(limit);
}

std::string memlock_fix(const Memlock& limit, const RunContext& context) {
  if (limit.hard >= kGiB) {
    return fmt::format("raise the soft limit in the job's script: ulimit -l {}",
                       limit.hard == kUnlimited ? "unlimited" : std::to_string(limit.hard / 1024));
  }
  if (context.container == Container::kPod) {
    return "set LimitMEMLOCK=infinity for the container runtime's service, or make IPC_LOCK "
           "effective (run as root, or setcap cap_ipc_lock+ep on the program)";
  }
  if (context.scheduler == Scheduler::kSlurm) {
    return "set LimitMEMLOCK=infinity in slurmd.service, and "
           "PropagateResourceLimitsExcept=MEMLOCK in slurm.conf";
  }
  if (context.is_job()) {
    return "jobs inherit the limit of the scheduler's daemon on this node: set "
           "LimitMEMLOCK=infinity "
           "in its service";
  }
  if (context.is_container()) {
    return "start the container with --ulimit memlock=-1; Apptainer and Enroot pass on the limit "
           "of "
           "the shell that starts them";
  }
  if (context.is_service) {
    return "set LimitMEMLOCK=infinity in the service's unit; systemd does not read limits.conf";
  }
  return "add '* - memlock unlimited' to /etc/security/limits.conf, log in again and see that "
         "ulimit -l says unlimited; then run this check under the job's launcher too";
}

Verdict judge_memlock(const Memlock& limit, const RdmaDevices& devices, const RdmaRole& role,
                      const RunContext& context) {
  if (devices.all.empty()) return skipped(kNoRdmaDevice);
  if (!limit.is_known) return skipped("/proc/self does not tell the limits");
  Verdict verdict;
  const std::string text = fmt::format("locked memory: soft limit {}, hard limit {}",
                                       limit_text(limit.soft), limit_text(limit.hard));
  if (limit.soft >= kGiB) return verdict.pass(text);
  if (limit.has_capability) return verdict.pass(text + ", lifted by an effective CAP_IPC_LOCK");
  verdict.add(limit.soft <= 64 * kMiB ? Status::kFail : Status::kWarn,
              text + "; registering more memory than that will fail", memlock_fix(limit, context));
  if (limit.capability_is_bounded) {
    verdict.note("CAP_IPC_LOCK is in the bounding set, but not effective");
  }
  return role.weigh(verdict);
}

struct SharedMemory {
  static constexpr const char* kSubject = "/dev/shm";
  static SharedMemory gather(Gatherer& gatherer);
  std::optional<Space> space;
};

// In a copied tree /dev/shm is a plain directory, and only the mount table tells its size.
std::optional<std::uint64_t> mounted_size(Host& host) {
  std::optional<std::uint64_t> size;
  const auto table =
      read_value(host, "/proc/mounts") + "\n" + read_value(host, "/proc/self/mounts");
  for (const auto& line : split(table, "\n")) {
    for (const auto& option : split(join(words_after(line, " /dev/shm "), ","), ",")) {
      if (!starts_with(option, "size=")) continue;
      const auto unit = std::string_view("kmg").find(lower(option).back());
      size = leading_number(option.substr(5)).value_or(0)
             << (unit == std::string_view::npos ? 0 : 10 * (unit + 1));
    }
  }
  return size;
}

SharedMemory SharedMemory::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  auto space = read_space(host, "/dev/shm");
  const auto size = host.is_rooted() ? mounted_size(host) : std::nullopt;
  if (size && (!space || space->size != *size)) space = Space{*size, *size, false};
  return {space};
}

// How many GPUs or NPUs this process can use, and so how many ranks a job may have here.
struct Accelerators {
  static constexpr const char* kSubject = "the usable accelerators";
  static Accelerators gather(Gatherer& gatherer) {
    const auto& pci = gatherer.get<Pci>();
    const auto instincts = std::count_if(pci.amd_gpus.begin(), pci.amd_gpus.end(), is_amd_instinct);
    return {std::max(
        {gatherer.get<GpuPresence>().share.usable,
         device_share(gatherer, static_cast<std::size_t>(instincts), "/dev/dri", "renderD*").usable,
         device_share(gatherer, pci.npus.size(), "/dev", "davinci[0-9]*").usable})};
  }
  std::size_t usable = 0;
};

Verdict judge_shared_memory(const SharedMemory& memory, const Accelerators& accelerators) {
  if (!memory.space || memory.space->size == 0) return skipped("no /dev/shm with a size limit");
  const Space& space = *memory.space;
  const std::string text =
      fmt::format("/dev/shm has {} free of {}", size_text(space.free), size_text(space.size));
  const bool has_several = accelerators.usable > 1;
  if (space.is_read_only) return Verdict().warn("/dev/shm is read-only", "mount it read-write");
  if (space.free >= (has_several ? 900 : 256) * kMiB) return Verdict().pass(text);
  return Verdict().add(
      has_several && space.free < 256 * kMiB ? Status::kFail : Status::kWarn,
      text + ", too little for ranks that share memory",
      space.size >= kGiB
          ? "delete what ended jobs left in /dev/shm, and nothing that is still open (fuser)"
          : "");
}

}  // namespace

Checks limit_checks() {
  return {
      make_check("limits.memlock", "This process may lock enough memory for RDMA",
                 "raise the memlock limit where the job's processes are started", judge_memlock),
      make_check("limits.shm", "/dev/shm has room for the ranks' shared memory",
                 "give it 1 GB or more: docker run --shm-size=1g, an emptyDir with medium: Memory "
                 "in Kubernetes, or on a host mount -o remount,size=50% /dev/shm",
                 judge_shared_memory),
  };
}

}  // namespace clusterdetect
