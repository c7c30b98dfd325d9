#include "build/compiler/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "build/compiler/plan.h"
#include "core/host/host.h"

namespace clusterdetect {
namespace {

// In one call, so that the lines of a parallel build do not mix.
void write_once(const std::string& path, int flags, const std::string& text) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0600);
  if (file < 0) return;
  [[maybe_unused]] const auto written = ::write(file, text.data(), text.size());
  ::close(file);
}

// No fields remove the note.
void write_note(const std::string& path, const Strings& fields) {
  if (fields.empty()) {
    ::unlink(path.c_str());
  } else {
    write_once(path, O_TRUNC, format_fields(fields));
  }
}

Strings read_note(const std::string& path) {
  File note(path);
  return note.size() == 0 ? Strings{} : parse_fields(trim(note.read(0, note.size())));
}

}  // namespace

std::string log_file_in(const std::string& plan_directory) {
  return plan_directory + "/log";
}

std::string format_command(const BuildCommand& command) {
  Strings fields = {command.caller == Caller::kDriver ? "driver" : "linker", command.directory,
                    join(command.missing, " ")};
  append(fields, command.arguments);
  return format_fields(fields);
}

std::vector<BuildCommand> parse_log(std::string_view text) {
  std::vector<BuildCommand> commands;
  for (std::size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string_view::npos;
       at = end + 1) {
    const Strings fields = parse_fields(text.substr(at, end - at));
    if (fields.size() < 4) continue;
    commands.push_back({fields[1],
                        fields[0] == "linker" ? Caller::kLinker : Caller::kDriver,
                        {fields.begin() + 3, fields.end()},
                        split(fields[2], " ")});
  }
  return commands;
}

void log_command(const std::string& plan_directory, const CommandLine& line,
                 const std::string& directory, const Strings& missing) {
  Strings words = line.words();
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (starts_with(words[i], "-D") || (i > 0 && words[i - 1] == "-D"))
      words[i].resize(std::min(words[i].find('='), words[i].size()));
  }
  write_once(log_file_in(plan_directory), O_APPEND,
             format_command({directory, line.caller, words, missing}));
}

void note_own_headers(const std::string& plan_directory, const std::string& object,
                      const Strings& packages) {
  write_note(plan_directory + "/own/" + short_hash(object),
             packages.empty() ? Strings{} : Strings{object, join(packages, " ")});
}

Strings own_headers_of(const std::string& plan_directory, const Strings& inputs) {
  Host host{Machine()};
  const std::string directory = plan_directory + "/own";
  const bool has_archive = std::any_of(inputs.begin(), inputs.end(), [](const std::string& input) {
    return ends_with(input, ".a") && !starts_with(input, "/usr/");
  });
  Strings packages;
  for (const auto& name : host.list(directory)) {
    const Strings fields = read_note(directory + "/" + name);
    const auto is_it = [&](const std::string& input) { return host.same_file(input, fields[0]); };
    if (fields.size() == 2 && host.is_file(fields[0]) &&
        (has_archive || std::any_of(inputs.begin(), inputs.end(), is_it)))
      append(packages, split(fields[1], " "));
  }
  return packages;
}

void note_substitutes(const std::string& plan_directory, const std::string& program,
                      const Strings& files) {
  write_note(plan_directory + "/substitutes/" + short_hash(program), files);
}

Strings substitutes_of(const std::string& plan_directory, const std::string& program) {
  return read_note(plan_directory + "/substitutes/" + short_hash(program));
}

}  // namespace clusterdetect
