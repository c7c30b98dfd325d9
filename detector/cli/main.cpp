#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>

#include "build/run.h"
#include "cli/command.h"
#include "core/base/error.h"
#include "core/base/path.h"
#include "core/host/heap.h"
#include "node/framework/gatherer.h"
#include "node/rdma/firmware_reads.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*setup)(CLI::App&);
};

constexpr std::array kSubcommands = {
    Subcommand{"explain", "Show every place tried for a package, with its verdict", setup_explain},
    Subcommand{"loads", "Show which copy of each library a program will load", setup_loads},
    Subcommand{"audit", "Show which copies a build compiles, links and will load", setup_audit},
    Subcommand{"capture", "Save what detection read, for --replay", setup_capture},
    Subcommand{"emit", "Write a cache file, Find modules, .pc files and an env script", setup_emit},
    Subcommand{"run", "Run another project's build so that it uses the chosen copies", setup_run},
    Subcommand{"doctor", "Check whether this node can run a distributed job", setup_doctor},
    Subcommand{"verify", "Build and run a small program against each package", setup_verify},
    Subcommand{"cluster", "Check many nodes through a launcher; name those that differ",
               setup_cluster},
    Subcommand{"compare", "Name the nodes whose saved reports differ", setup_compare},
};

constexpr const char* kCommonGroup = "Common options";

void add_common_options(CLI::App& app, CommonOptions& options) {
  const auto add_list = [&app](const char* name, const char* type, Strings& list,
                               const std::string& help) {
    app.add_option_function<Strings>(
           name, [&list](const Strings& values) { append(list, values); }, help)
        ->allow_extra_args(false)
        ->type_name(type)
        ->group(kCommonGroup);
  };
  const auto add_value = [&app](const char* name, const char* type, std::string& value,
                                const std::string& help) {
    app.add_option(name, value, help)
        ->type_name(type)
        ->group(kCommonGroup)
        ->check([](const std::string& text) { return text.empty() ? "must not be empty" : ""; });
  };
  add_list("-D", "NAME=VALUE", options.definitions, "Set a variable, as for CMake");
  add_list("--require", "PKG[>=VERSION]", options.requirements, "Exit 1 without this package");
  add_list("--with", "PKG", options.packages,
           "Also look for one of: " + join(packages_on_request(), " "));
  add_value("--profile", "NAME", options.profile, "Add a project's own switches");
  add_value("--build-dir", "DIR", options.build_dir, "Take the settings of a configured tree");
  add_value("--root", "DIR", options.root, "Treat DIR as /, and start no process");
  add_value("--replay", "FILE", options.replay, "Answer from a capture instead of this machine");
}

// CLI11 reads an argument such as [a,b] as a list. After "--" every word is somebody else's, so
// those get a mark that hides the bracket until they are taken.
constexpr std::string_view kVerbatimMark = "\x1f";

// Last first, as CLI11 takes them.
Strings marked_arguments(int argc, char** argv) {
  Strings words(argv + std::min(argc, 1), argv + argc);
  for (auto word = std::find(words.begin(), words.end(), "--"); word != words.end(); ++word) {
    if (starts_with(*word, "[") || starts_with(*word, kVerbatimMark))
      word->insert(0, kVerbatimMark);
  }
  return {words.rbegin(), words.rend()};
}

void unmark_positionals(CLI::App& command) {
  for (CLI::Option* option : command.get_options(std::mem_fn(&CLI::Option::get_positional))) {
    option->transform([](const std::string& word) {
      return word.substr(starts_with(word, kVerbatimMark) ? kVerbatimMark.size() : 0);
    });
  }
}

// Throws if a word that was not expected looks like a slip for a command or an option.
void refuse_slips(CLI::App& app) {
  CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  Strings known;
  for (const CLI::Option* option : command.get_options()) {
    for (const auto& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const auto& subcommand : kSubcommands) {
    if (&command == &app) known.emplace_back(subcommand.name);
  }
  for (const auto& word : app.remaining(true)) {
    const std::string meant = has(known, word) ? "" : suggestion_for(word, known);
    if (!meant.empty())
      throw InputError("there is no " +
                       std::string(starts_with(word, "-") ? "option '" : "command '") + word + "'" +
                       meant);
  }
}

int run_command_line(int argc, char** argv) {
  CLI::App app(
      "Finds verbs, Gloo, NCCL, MPI, CUDA and their kin, and checks that they will link and load.",
      "detect");
  app.set_version_flag("--version", "ClusterDetect " CLUSTERDETECT_VERSION);
  app.require_subcommand(0, 1);
  CommonOptions options;
  Action action = setup_report(app);
  add_common_options(app, options);
  Strings arguments = marked_arguments(argc, argv);
  const bool wants_help = has(arguments, "--help") || has(arguments, "-h");
  for (const auto& subcommand : kSubcommands) {
    // Setting up all of them would take a fifth of `detect --cmake`.
    if (!wants_help && !has(arguments, subcommand.name)) continue;
    CLI::App* command = app.add_subcommand(subcommand.name, subcommand.summary);
    command->footer("");
    command->callback([&action, chosen = subcommand.setup(*command)] { action = chosen; });
    add_common_options(*command, options);
    unmark_positionals(*command);
  }
  try {
    app.parse(std::move(arguments));
  } catch (const CLI::ParseError& error) {
    if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) refuse_slips(app);
    return app.exit(error) == 0 ? kExitDone : kExitBadInput;
  }
  for (const CLI::Option* format : app.get_options()) {
    if (format->count() == 0 || format->get_group() == kCommonGroup ||
        app.get_subcommands().empty())
      continue;
    throw InputError(format->get_name() + " must come after the command, if that command has it");
  }
  const Session session(options);
  int status = kExitCannotFinish;
  try {
    status = action(session);
  } catch (const InputError&) {
    session.remark_on_gaps();  // they may be why a file was not there
    throw;
  }
  session.remark_on_gaps();
  return status;
}

// A thread that is left behind may still use static objects, so those must not be destroyed.
int leave(int status) {
  if (Gatherer::is_any_busy()) std::quick_exit(status);
  return status;
}

}  // namespace
}  // namespace clusterdetect

int main(int argc, char** argv) {
  using namespace clusterdetect;
  prepare_heap();
  try {
    if (argc > 0 && name_of(argv[0]) == "cmake") run_as_cmake(Strings(argv + 1, argv + argc));
    if (argc > 0 && name_of(argv[0]) == "answerer")
      return run_as_answerer(Strings(argv + 1, argv + argc));
    if (argc > 1 && std::string_view(argv[1]) == kPrintAttributesOption) {
      print_attributes(Strings(argv + 2, argv + argc));
      return kExitDone;
    }
    return leave(run_command_line(argc, argv));
  } catch (const InputError& error) {
    print_remark(error.what());
    return leave(kExitBadInput);
  } catch (const std::exception& error) {
    print_remark(error.what());
    return leave(kExitCannotFinish);
  }
}
