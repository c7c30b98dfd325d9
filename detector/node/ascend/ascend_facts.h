#pragma once

#include "node/ascend/ascend_output.h"
#include "node/framework/reading.h"

namespace clusterdetect {

// What the driver's installer left.
struct AscendDriver {
  static constexpr const char* kSubject = "the Ascend driver's files";
  static constexpr const char* kInstallInfo = "/etc/ascend_install.info";
  static AscendDriver gather(Gatherer& gatherer);

  FileKind install_info = FileKind::kAbsent;
  std::string named_directory;  // by the install info
  std::string directory;        // that, or the usual one
  FileInfo directory_info;
  bool has_version_file = false;
  bool has_libraries = false;
  bool is_in_container = false;  // where the runtime mounts the libraries, and little else
  std::string version;
  std::string firmware;

  [[nodiscard]] std::string version_file() const { return directory + "/driver/version.info"; }
  [[nodiscard]] Strings tool_directories() const {
    return {directory + "/driver/tools", "/usr/local/sbin", "/usr/local/bin"};
  }
};

struct NpuSmi {
  static constexpr const char* kSubject = "npu-smi info";
  static NpuSmi gather(Gatherer& gatherer);

  ToolRun run;
  NpuInfo info;
  bool may_be_subset = false;  // a job or a container, which may be given only some
  bool has_device_nodes = false;

  [[nodiscard]] bool has_answered() const {
    return run.finished.succeeded() && !info.chips.empty();
  }
  [[nodiscard]] bool finds_no_device() const {
    return run.was_run() && run.has_exited() && !has_answered() &&
           contains(run.finished.output, "dcmi");
  }
  // For a check that needs the answer and has none: skip or error.
  [[nodiscard]] Verdict without_answer() const;
};

struct NpuCards {
  static constexpr const char* kSubject = "npu-smi info -l";
  static NpuCards gather(Gatherer& gatherer);
  std::optional<std::uint64_t> count;  // nothing if the tool does not tell
};

constexpr const char* kNoNpu = "no Ascend NPU";

}  // namespace clusterdetect
