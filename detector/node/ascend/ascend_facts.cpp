#include "node/ascend/ascend_facts.h"

#include "core/base/path.h"
#include "node/framework/context.h"
#include "node/framework/wording.h"

namespace clusterdetect {

AscendDriver AscendDriver::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  const auto read = [&](const std::string& path, const char* name) {
    return parse_assignments(read_value(host, path))[name];
  };
  AscendDriver driver;
  driver.install_info = host.stat(kInstallInfo).kind;
  if (driver.install_info == FileKind::kFile && !host.read_text(kInstallInfo)) {
    driver.install_info = FileKind::kUnreadable;
  }
  driver.named_directory =
      tidy_path(join(split(read(kInstallInfo, "Driver_Install_Path_Param"), "\""), ""));
  driver.directory = driver.named_directory.empty() ? "/usr/local/Ascend" : driver.named_directory;
  driver.directory_info = host.stat(driver.directory);
  driver.has_version_file = exists(host, driver.version_file());
  driver.has_libraries = host.is_directory(driver.directory + "/driver/lib64");
  driver.is_in_container = gatherer.get<RunContext>().is_container();
  driver.version = read(driver.version_file(), "Version");
  driver.firmware = read(driver.directory + "/firmware/version.info", "Version");
  return driver;
}

NpuSmi NpuSmi::gather(Gatherer& gatherer) {
  NpuSmi smi;
  smi.run =
      run_tool(gatherer, {"npu-smi", "info"}, gatherer.get<AscendDriver>().tool_directories());
  if (smi.run.has_exited()) smi.info = parse_npu_info(smi.run.finished.output);
  constexpr const char* kNodes = "davinci[0-9]*";
  smi.may_be_subset = device_share(gatherer, 0, "/dev", kNodes).may_be_subset;
  smi.has_device_nodes = !gatherer.host().list("/dev", kNodes).empty();
  if (smi.may_be_subset && !smi.has_device_nodes && smi.finds_no_device()) {
    smi.run.why_not = "this job or container was given no NPU";
  }
  return smi;
}

NpuCards NpuCards::gather(Gatherer& gatherer) {
  const ToolRun run =
      run_tool(gatherer, split(kSubject, " "), gatherer.get<AscendDriver>().tool_directories());
  return {run.finished.succeeded() ? parse_card_count(run.finished.output) : std::nullopt};
}

Verdict NpuSmi::without_answer() const {
  if (!run.was_run()) return skipped(run.why_not);
  Verdict verdict;
  verdict.raw_output = tail_of(run.finished.output);
  return verdict.error(run.finished.succeeded() ? run.not_understood() : run.complaint(),
                       "run npu-smi info by hand, and look for driver errors in dmesg");
}

}  // namespace clusterdetect
