#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "build/loading.h"
#include "cli/command.h"
#include "cli/doctor.h"
#include "report/capture_file.h"
#include "report/output.h"

namespace clusterdetect {

Action setup_capture(CLI::App& app) {
  CLI::Option* file = app.add_option("FILE", "Where to save it")->required();
  auto programs = std::make_shared<Strings>();
  app.add_option("--loads", *programs, "Also save what `detect loads` reads for this file")
      ->allow_extra_args(false)
      ->type_name("FILE");
  app.footer(
      "Example:\n  detect capture node.json --build-dir build\n  detect explain nccl --replay "
      "node.json");
  return [=](const Session& session) {
    const auto path = file->as<std::string>();
    refuse_foreign_file(path, kCaptureFormat);
    Strings every_package;
    for (const auto& package : all_packages()) every_package.push_back(package.name);
    (void)session.detect(Depth::kEveryCopy, every_package);
    const Report report = session.detect(Depth::kFirstUsable);
    for (const auto& program : *programs) predict_loading(*session.host(), report, program);

    gather_doctor_facts(session);

    const Capture capture = {session.variables(), session.host()->facts(), answer_of(report)};
    const std::string text = format_capture(capture);
    write_own_file(path, text, kCaptureFormat);
    print_result(fmt::format("Saved {} ({} KB). {}\n", path, (text.size() + 1023) / 1024,
                             describe_capture(capture)));
    return kExitDone;
  };
}

}  // namespace clusterdetect
