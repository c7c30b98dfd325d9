#include "core/resolve/advice.h"

namespace clusterdetect {
namespace {

// The words of ID and ID_LIKE, between blanks.
std::string distribution_family(Host& host) {
  std::string family = " ";
  const char* file = host.is_file("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release";
  for (const auto& line : split(host.read_text(file).value_or(""), "\n")) {
    if (starts_with(line, "ID=") || starts_with(line, "ID_LIKE=")) {
      family += join(shell_words(line.substr(line.find('=') + 1)), " ") + " ";
    }
  }
  return family;
}

}  // namespace

std::string install_advice(Finder& finder, const Package& package, Reason reason) {
  const Distribution& names = package.distribution;
  const Environments& environments = finder.search().environments();
  const std::string name_a_copy = "set " + package.name + "_ROOT";
  if (reason == Reason::kMissingFeature || reason == Reason::kWrongLinkage ||
      reason == Reason::kTooNew) {
    return "build or install " + package.name + " that way, and " + name_a_copy;
  }
  const bool has_sysroot = !finder.toolchain().sysroot.empty();
  const bool uses_conda = !environments.conda.empty() || finder.toolchain().has_conda_sysroot();
  if (has_sysroot && !uses_conda) {
    return "install " + package.name + " for the target in " + finder.toolchain().sysroot;
  }
  const auto command = [](const std::string& start, const std::string& name) {
    return name.empty() ? "" : start + name;
  };
  const std::string conda = command("conda install -c conda-forge ", names.conda);
  const std::string apt = command("apt install ", names.debian);
  const std::string dnf = command("dnf install ", names.rhel);
  std::string advice;
  if (environments.in_conda_build) {
    advice = command("add to the recipe's host requirements: ", names.conda);
  } else if (uses_conda) {
    advice = conda;
  } else if (const std::string family = distribution_family(finder.host());
             contains(family, " debian ") || contains(family, " ubuntu ")) {
    advice = apt;
  } else if (contains(family, " rhel ") || contains(family, " fedora ") ||
             contains(family, " centos ")) {
    advice = dnf;
  } else if (contains(family, "suse")) {
    advice = command("zypper install ", names.suse.empty() ? names.rhel : names.suse);
  } else {
    advice = join(split(conda + "\n" + apt + "\n" + dnf, "\n"), ", or ");
  }
  if (advice.empty())
    return names.otherwise.empty() ? name_a_copy : names.otherwise + ", or " + name_a_copy;
  if (is_one_of(reason, {Reason::kDamaged, Reason::kDanglingLink, Reason::kVersionMismatch,
                         Reason::kMissingSymbol})) {
    return "reinstall it: " + advice;
  }
  if (reason == Reason::kTooOld) return name_a_copy + " to a newer copy, or update it: " + advice;
  return uses_conda ? advice : advice + names.remark;
}

}  // namespace clusterdetect
