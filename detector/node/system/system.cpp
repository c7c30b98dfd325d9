// What any node needs: a name server, disk space, and its packages and tools in the right versions.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "node/framework/pci.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

struct Resolver {
  static constexpr const char* kSubject = "/etc/resolv.conf";
  static Resolver gather(Gatherer& gatherer) {
    return {exists(gatherer.host(), kSubject), gatherer.host().read_text(kSubject)};
  }
  bool has_file = false;
  std::optional<std::string> text;
};

Verdict judge_dns(const Resolver& resolver) {
  if (!resolver.has_file) return Verdict().warn("there is no /etc/resolv.conf");
  if (!resolver.text) return Verdict().error("/etc/resolv.conf cannot be read", "chmod 644 it");
  Strings servers;
  for (const auto& line : split(*resolver.text, "\n")) {
    const Strings words = split(line.substr(0, line.find_first_of("#;")), " \t");
    if (words.size() > 1 && words[0] == "nameserver") servers.push_back(words[1]);
  }
  if (servers.empty()) return Verdict().fail("/etc/resolv.conf has no nameserver line");
  return Verdict().pass("name server " + some_of(servers, 3));
}

struct Disks {
  static constexpr const char* kSubject = "the free disk space";
  static Disks gather(Gatherer& gatherer);
  std::vector<std::pair<std::string, std::optional<Space>>> all;
};

Disks Disks::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  Strings paths = gatherer.get<Config>().disk_paths;
  if (paths.empty()) {
    paths = {"/"};
    const std::string chosen = tidy_path(env_value(host, "TMPDIR"));
    const std::string temporary = chosen.empty() ? "/tmp" : chosen;
    const auto device = [&](const std::string& path) {
      return leading_number(host.stat(path).identity);
    };
    if (host.is_directory(temporary) && device(temporary) != device("/"))
      paths.push_back(temporary);
  }
  Disks disks;
  for (const auto& path : paths) disks.all.emplace_back(path, read_space(host, path));
  return disks;
}

Verdict judge_disks(const Config& config, const Disks& disks) {
  constexpr double kBytesInGiB = 1 << 30;
  const double wanted = config.min_free_gib.value_or(1);
  Verdict verdict;
  for (const auto& [path, space] : disks.all) {
    if (!space) {
      verdict.error("cannot read the free space of " + path, "mount it, or correct disk.paths");
    } else if (space->size == 0 || (space->is_read_only && config.disk_paths.empty())) {
      verdict.note(path + " is read-only or has no size");
    } else if (static_cast<double>(space->free) >= wanted * kBytesInGiB) {
      verdict.pass(fmt::format("{} has {} free", path, size_text(space->free)));
    } else {
      verdict.add(
          config.min_free_gib || space->free == 0 ? Status::kFail : Status::kWarn,
          fmt::format("{} has {} free; expected {:g} GiB", path, size_text(space->free), wanted));
    }
  }
  return verdict;
}

struct KubernetesTools {
  static constexpr const char* kSubject = "the Kubernetes tools' versions";
  static KubernetesTools gather(Gatherer& gatherer) {
    // On a workstation kubectl has nothing to agree with, and is slower than all other checks.
    const auto& config = gatherer.get<Config>();
    if (config.min_kubernetes.empty() && config.max_kubernetes.empty() &&
        gatherer.get<Pci>().npus.empty() && find_tool(gatherer.host(), "kubelet").empty() &&
        find_tool(gatherer.host(), "kubeadm").empty()) {
      return {};
    }
    const std::vector<Strings> commands = {
        {"kubelet", "--version"}, {"kubeadm", "version"}, {"kubectl", "version", "--client"}};
    return {
        parallel_map(commands, [&](const Strings& words) { return run_tool(gatherer, words); })};
  }
  std::vector<ToolRun> runs;
};

// The first vMAJOR.MINOR.PATCH. Those of Go and Kustomize come later.
std::string kubernetes_version(std::string_view output) {
  for (auto at = output.find('v'); at != std::string_view::npos; at = output.find('v', at + 1)) {
    std::string version = leading_version(output.substr(at + 1, 20));
    if (split(version, ".").size() == 3) return version;
  }
  return {};
}

// "1.28" of "1.28.3" and 2.
std::string first_parts(const std::string& version, std::size_t count) {
  Strings parts = split(version, ".");
  parts.resize(std::min(count, parts.size()));
  return join(parts, ".");
}

void judge_range(Verdict& verdict, const Config& config, const std::string& tool,
                 const std::string& version) {
  if (compare_versions(version, config.min_kubernetes) < 0) {
    verdict.fail(fmt::format("{} {} is older than {}", tool, version, config.min_kubernetes));
  }
  // A maximum of 1.28 admits 1.28.9.
  const std::string& most = config.max_kubernetes;
  if (compare_versions(first_parts(version, split(most, ".").size()), most) > 0) {
    verdict.fail(fmt::format("{} {} is newer than {}", tool, version, most));
  }
}

Verdict judge_kubernetes(const Config& config, const KubernetesTools& tools) {
  Verdict verdict;
  Strings listed;
  Strings versions;
  Strings releases;
  Strings absent;
  for (const auto& run : tools.runs) {
    const std::string tool = split(run.name, " ")[0];
    if (!run.was_run()) {
      absent.push_back(tool);
      continue;
    }
    const std::string version = kubernetes_version(run.finished.output);
    if (!run.finished.succeeded() || version.empty()) {
      verdict.error(run.finished.succeeded() ? run.not_understood() : run.complaint(),
                    "reinstall " + tool);
      continue;
    }
    judge_range(verdict, config, tool, version);
    verdict.traits[tool] = version;
    listed.push_back(fmt::format("{} {}", tool, version));
    add_once(versions, version);
    add_once(releases, first_parts(version, 2));
  }
  if (listed.empty())
    return verdict.findings.empty() ? skipped("no kubelet or kubeadm to ask") : verdict;
  if (!absent.empty()) {
    verdict.warn(
        fmt::format("this node has Kubernetes tools, but no {}", join(absent, " or ")),
        "install them in the version of the others; on a node that kubeadm does not manage, "
        "use --skip system.kubernetes");
  }
  if (versions.size() == 1) return verdict.pass(join(listed, ", "));
  return verdict.add(releases.size() > 1 ? Status::kFail : Status::kWarn,
                     "the versions differ: " + join(listed, ", "));
}

Verdict judge_packages(const Detection& detection) {
  const Report& report = detection.report;
  Verdict verdict;
  for (const auto& text : report.unmet) verdict.fail(text);
  for (const auto& text : report.bad_inputs) verdict.fail(text);
  Strings found;
  for (const auto& outcome : report.outcomes) {
    if (!outcome.chosen) continue;
    found.emplace_back(trim(outcome.package->name + " " + outcome.chosen->version));
  }
  return found.empty() ? verdict.note("none is installed") : verdict.pass(join(found, ", "));
}

}  // namespace

Checks system_checks() {
  return {
      make_check("system.dns", "A name server is configured",
                 "add a nameserver line to /etc/resolv.conf, or start the service that writes it",
                 judge_dns),
      make_check("system.disk", "There is free disk space", "free some space", judge_disks),
      make_check("system.kubernetes", "kubelet, kubeadm and kubectl agree, and are in range",
                 "install the same, supported version of kubelet, kubeadm and kubectl",
                 judge_kubernetes),
      make_check("system.packages", "Packages that are required or pinned are usable",
                 "`detect explain PKG` shows every place tried", judge_packages),
  };
}

}  // namespace clusterdetect
