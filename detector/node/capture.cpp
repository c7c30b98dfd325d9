#include "node/capture.h"

#include <fmt/format.h>

#include "build/loading.h"
#include "node/doctor.h"
#include "report/capture_file.h"
#include "report/output.h"

namespace clusterdetect {

void save_capture(const Session& session, const std::string& path, const Strings& programs) {
  refuse_foreign_file(path, kCaptureFormat);
  Strings every_package;
  for (const auto& package : all_packages()) every_package.push_back(package.name);
  (void)session.detect(Depth::kEveryCopy, every_package);
  const Report report = session.detect(Depth::kFirstUsable);
  for (const auto& program : programs) predict_loading(*session.host(), report, program);

  gather_doctor_facts(session);

  const Capture capture = {session.variables(), session.host()->facts(), answer_of(report)};
  const std::string text = format_capture(capture);
  write_own_file(path, text, kCaptureFormat);
  print_result(fmt::format("Saved {} ({} KB). {}\n", path, (text.size() + 1023) / 1024,
                           describe_capture(capture)));
}

}  // namespace clusterdetect
