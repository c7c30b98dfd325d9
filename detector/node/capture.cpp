#include "node/capture.h"

#include <fmt/format.h>

#include <algorithm>

#include "build/loads/loads.h"
#include "node/doctor.h"
#include "report/capture_file.h"
#include "report/output.h"
#include "report/shell.h"

namespace clusterdetect {

namespace {

// A compiler's command may begin with a launcher, and has flags after that.
std::string without_unused_flags(const Strings& words, bool is_command, bool is_list) {
  const auto flags = std::find_if(words.begin(), words.end(), [&](const std::string& word) {
    return !is_command || starts_with(word, "-");
  });
  Strings kept(words.begin(), flags);
  append(kept, flags_for_detection({flags, words.end()}));
  for (auto& word : kept) word = is_list ? word : shell_quote(word);
  return join(kept, is_list ? ";" : " ");
}

// Detection then sees only what the capture will hold, and so does the compiler that it asks.
Session without_unused_settings(const Session& session) {
  for (const std::string name : {"CXX", "CXXFLAGS", "LDFLAGS"}) {
    session.host()->ask("env " + name, [&name](const Machine& machine) {
      const auto value = machine.env(name);
      if (!value || !contains(" " + *value, name == "CXX" ? " -" : " "))
        return value ? Fact{*value} : Fact{};
      return Fact{without_unused_flags(shell_words(*value), name == "CXX", false)};
    });
  }
  const Strings known = input_names();
  Variables kept;
  for (const auto& [name, value] : session.variables()) {
    if (name == "ClusterDetect__DIRECTORY_FLAGS") {
      kept[name] = without_unused_flags(split(value, ";"), false, true);
    } else if (name == "CMAKE_C_COMPILER" || name == "CMAKE_CXX_COMPILER") {
      kept[name] = without_unused_flags(split(value, ";"), true, true);
    } else if (has(known, name) && (ends_with(name, "_FLAGS") || ends_with(name, "_ARG1"))) {
      kept[name] = without_unused_flags(shell_words(value), ends_with(name, "_ARG1"), false);
    } else if (has(known, name) || starts_with(name, "ClusterDetect_")) {
      kept[name] = value;
    }
  }
  return session.with_variables(kept);
}

}  // namespace

void save_capture(const Session& as_typed, const std::string& path, const Strings& programs) {
  refuse_foreign_file(path, kCaptureFormat);
  const Session session = without_unused_settings(as_typed);
  Strings every_package;
  for (const auto& package : all_packages()) every_package.push_back(package.name);
  (void)session.detect(Depth::kEveryCopy, every_package);
  const Report report = session.detect(Depth::kFirstUsable);
  for (const auto& program : programs)
    examine_loading(Inputs(*session.host(), session.variables()), program);

  gather_doctor_facts(session);

  const Capture capture = {session.variables(), session.host()->facts(), answer_of(report)};
  const std::string text = format_capture(capture);
  write_own_file(path, text, kCaptureFormat);
  const std::string saved = fmt::format("Saved {} ({} KB). {}", path, (text.size() + 1023) / 1024,
                                        describe_capture(capture));
  is_stream(path) ? print_remark(saved) : print_result(saved + "\n");
}

}  // namespace clusterdetect
