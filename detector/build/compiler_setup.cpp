// No single method reaches every compiler call, so several are used:
//   - a compiler that is called by name finds the stand-in on PATH;
//   - one that is called by its path finds the views through C_INCLUDE_PATH, and the stand-in as
//     its linker through COMPILER_PATH;
//   - configure scripts and Meson keep CPPFLAGS and LDFLAGS, which do the same for a later make.
#include "build/compiler_setup.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "build/bundle.h"
#include "build/compiler/command_line.h"
#include "build/compiler/links.h"
#include "build/makefile_defaults.h"
#include "build/makefile_text.h"
#include "build/planned_packages.h"
#include "core/base/error.h"
#include "core/base/path.h"
#include "core/binary/architecture.h"
#include "core/resolve/headers.h"
#include "core/resolve/run_path.h"
#include "report/installation.h"
#include "report/output.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;

class Planner {
 public:
  Planner(Host& host, const Report& report, const Strings& command, const std::string& state)
      : host_(host), inputs_(host, {}), report_(report), state_(state) {
    setup_.command = command;
    setup_.plan = plan_packages(host, report, state + "/views");
  }

  CompilerSetup run() {
    Plan& plan = setup_.plan;
    const Strings on_path = compilers_on_path();
    const auto wrapped = named_compilers();
    link_views();
    // Build trees refer to this directory for good, so it is named by what it holds.
    plan.directory = plans_in(state_) + "/" + short_hash(stand_in_ + format_plan(plan));
    const std::string& directory = plan.directory;
    setup_.files[directory + "/plan"] = format_plan(plan);
    for (const auto& name : on_path) setup_.links[directory + "/bin/" + name] = stand_in_;
    for (const auto& link : plan.compilers) setup_.links[directory + "/" + link.first] = stand_in_;
    for (const auto& compiler : wrapped) wrap(compiler);
    if (!host_.env("CCACHE_PATH")) offer("CCACHE_PATH", inputs_.environment("PATH"));
    prepend("PATH", directory + "/bin", ":");
    prepend("COMPILER_PATH", directory + "/linker", ":");
    for (const auto& planned : plan.packages) {
      if (planned.is_found()) add_package(*report_.outcome(lower(planned.name)), planned);
    }
    add_views();
    add_link_flags();
    keep_flags_from_nvcc();
    add_makefile();
    return std::move(setup_);
  }

 private:
  struct NamedCompiler {
    std::string variable;
    std::string words;  // the launcher and the compiler, as they were typed
    std::string link;
  };

  void prepend(const std::string& name, const std::string& start, const std::string& separator) {
    const std::string old = host_.env(name).value_or("");
    const std::string ours = old.empty() ? start : start + separator;
    setup_.environment[name] = {ours + old, ours, ""};
  }

  void offer(const std::string& name, const std::string& value) {
    if (!host_.env(name)) setup_.environment[name] = {value, value, ""};
  }

  [[nodiscard]] bool is_for_target(const std::string& compiler) const {
    const std::string prefix = compiler_prefix(compiler).value_or("");
    return prefix.empty() ? !report_.toolchain.is_cross
                          : architecture_named(prefix) == report_.toolchain.architecture;
  }

  // Those for other targets get a link too, which only takes our variables away from them.
  Strings compilers_on_path() {
    Strings names;
    for (const auto& directory : inputs_.paths(inputs_.environment("PATH"), ":")) {
      for (const auto& name : host_.list(directory)) {
        if ((!compiler_prefix(name) && !is_launcher(name)) || has(names, name) ||
            !host_.is_program(join_path(directory, name)))
          continue;
        names.push_back(name);
        if (!is_launcher(name) && is_for_target(name)) setup_.plan.compilers["bin/" + name];
      }
    }
    for (const char* linker : {"linker/collect2", "linker/ld"}) setup_.plan.compilers[linker];
    return names;
  }

  [[nodiscard]] bool is_gcc(const std::string& compiler) const {
    const std::string real = name_of(host_.real_path(inputs_.program(compiler)));
    return contains(real, "gcc") || contains(real, "g++") || contains(real, "gfortran") ||
           (contains(real, "-conda") && !contains(real, "clang")) || is_launcher(real);
  }

  // GCC is reached wherever it is, also by a later make. Another compiler that the user names gets
  // the stand-in in its place.
  std::vector<NamedCompiler> named_compilers() {
    std::vector<NamedCompiler> named;
    for (const std::string variable : {"CC", "CXX", "FC"}) {
      std::string value = inputs_.environment(variable);
      for (const auto& word : setup_.command) {
        if (starts_with(word, variable + "=")) value = word.substr(variable.size() + 1);
      }
      Strings words = shell_words(value);
      words.resize(
          std::min<std::size_t>(!words.empty() && is_launcher(words[0]) ? 2 : 1, words.size()));
      if (words.empty() || !compiler_prefix(words.back()) ||
          inputs_.program(words.back()).empty() || is_gcc(words.back()) ||
          !starts_with(value, join(words, " ")))
        continue;
      named.push_back({variable, join(words, " "), variable + "/" + name_of(words.back())});
      setup_.plan.compilers[named.back().link] = words;
    }
    return named;
  }

  void wrap(const NamedCompiler& compiler) {
    const std::string ours = shell_quote(setup_.plan.directory + "/" + compiler.link);
    const std::string value = inputs_.environment(compiler.variable);
    if (starts_with(value, compiler.words)) {
      setup_.environment[compiler.variable] = {ours + value.substr(compiler.words.size()), ours,
                                               compiler.words};
    }
    const std::string start = compiler.variable + "=" + compiler.words;
    for (auto& word : setup_.command) {
      if (starts_with(word, start))
        word = compiler.variable + "=" + ours + word.substr(start.size());
    }
  }

  void link_views() {
    Variables merged;
    bool has_clash = false;
    for (const auto& planned : setup_.plan.packages) {
      if (planned.view.empty()) continue;
      views_.push_back(planned.view);
      const Package& package = *report_.outcome(lower(planned.name))->package;
      for (const auto& name : header_names(host_, package, planned.include_dir)) {
        const std::string header = join_path(planned.include_dir, name);
        setup_.links[join_path(planned.view, name)] = header;
        const auto clashes = [&name](const auto& other) {
          return is_within(name, other.first) || is_within(other.first, name);
        };
        has_clash = has_clash || std::any_of(merged.begin(), merged.end(), clashes);
        merged[name] = header;
      }
    }
    if (has_clash || views_.size() < 2) return;
    setup_.plan.merged_view = setup_.plan.views + "/all-" + short_hash(join(views_, ":"));
    views_ = {setup_.plan.merged_view};
    for (const auto& [name, header] : merged)
      setup_.links[join_path(setup_.plan.merged_view, name)] = header;
  }

  void add_package(const Outcome& outcome, const PlannedPackage& planned) {
    const Package& package = *outcome.package;
    const Install& install = *outcome.chosen;
    const bool has_compiler = !package.is_toolkit() || has(install.features, "nvcc");
    for (const auto& name : has_compiler ? package.home_variables : Strings{}) {
      if (!host_.env(name)) defaults_[name] = home_of(package, install);
    }
    add_wrappers(install);
    if (planned.view.empty()) return;
    // The system's own .pc files are found anyway.
    if (is_system_prefix(install.prefix)) return;
    for (const auto& [name, text] : pc_files_for(host_, report_, outcome, planned))
      setup_.files[setup_.plan.directory + "/pkgconfig/" + name] = text;
    prepend("PKG_CONFIG_PATH", setup_.plan.directory + "/pkgconfig", ":");
  }

  // A wrapper whose own compiler is not installed is given the usual one.
  void add_wrappers(const Install& install) {
    for (const auto& [role, variable, language, compiler] :
         {std::tuple{Role::kCWrapper, "MPICC", "CC", "cc"},
          {Role::kCxxWrapper, "MPICXX", "CXX", "c++"},
          {Role::kFortranWrapper, "MPIFC", "FC", "gfortran"}}) {
      if (install.programs.count(role) == 0) continue;
      std::string wrapper = install.programs.at(role);
      if (install.wrappers_lack_compiler) {
        const Strings named = shell_words(inputs_.environment(language));
        const std::string supplied =
            named.size() == 1 && compiler_prefix(named[0]) ? named[0] : compiler;
        std::string script = fmt::format("#!/bin/sh\n# {}\n", kBundleMarker);
        for (const char* vendor : {"OMPI_", "MPICH_"}) {
          offer(vendor + std::string(language), supplied);
          script += fmt::format("[ -n \"${0}{1}\" ] || export {0}{1}={2}\n", vendor, language,
                                shell_quote(supplied));
        }
        script += fmt::format("exec {} \"$@\"\n", shell_quote(wrapper));
        wrapper = setup_.plan.directory + "/mpi/" + name_of(wrapper);
        setup_.files[wrapper] = script;
      }
      if (!host_.env(variable)) defaults_[variable] = wrapper;
    }
  }

  void add_views() {
    if (views_.empty()) return;
    Strings before_exported;  // CPATH comes before all of those
    for (const auto& planned : setup_.plan.packages) {
      if (planned.view.empty()) continue;
      for (const auto& directory : inputs_.paths(inputs_.environment("CPATH"))) {
        if (host_.is_file(join_path(directory, planned.header)))
          add_once(before_exported, planned.view);
      }
    }
    Strings flags;
    for (const auto& view : views_) append(flags, {"-isystem", shell_quote(view)});
    for (const char* name : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
      prepend(name, join(views_, ":"), ":");
    prepend("CPPFLAGS", join(flags, " "), " ");
    if (!before_exported.empty()) prepend("CPATH", join(before_exported, ":"), ":");
  }

  // A spec file, since libtool drops -B from the link of a library.
  void add_link_flags() {
    const auto& packages = setup_.plan.packages;
    const auto needs_help = [](const PlannedPackage& planned) {
      return !planned.run_path.empty() && !starts_with(planned.run_path[0], "/usr/lib/");
    };
    if (std::none_of(packages.begin(), packages.end(), needs_help) || !is_gcc("cc")) return;
    const std::string specs = setup_.plan.directory + "/linker/specs";
    setup_.files[specs] = fmt::format("# {}\n\n*linker:\n{}/linker/collect2\n\n", kBundleMarker,
                                      driver_word(setup_.plan.directory));
    prepend("LDFLAGS", shell_quote("-specs=" + specs), " ");
  }

  // The directory of the configure script that the command names, or else of the one that is here.
  [[nodiscard]] std::string configured_sources() const {
    Strings words = split(join(setup_.command, " "), " ;&|()");
    append(words, setup_.command);
    append(words, {"configure", "configure.ac"});
    for (const auto& word : words) {
      if (name_of(word) != "configure" && word != "configure.ac") continue;
      const std::string path = tidy_path(fs::absolute(word).string());
      if (host_.is_file(path)) return parent_of(path);
    }
    return {};
  }

  [[nodiscard]] bool may_run_nvcc() const {
    const Install* toolkit = report_.chosen("cuda");
    const std::string command = lower(join(setup_.command, " "));
    return (toolkit != nullptr && has(toolkit->features, "nvcc")) || host_.env("NVCC") ||
           contains(command, "nvcc=") || contains(command, "-cuda=") ||
           !inputs_.program("nvcc").empty();
  }

  // nvcc refuses a spec file. CPPFLAGS go too, since they would bring headers without a library.
  void keep_flags_from_nvcc() {
    if (setup_.environment.count("LDFLAGS") == 0 || !may_run_nvcc()) return;
    const std::string sources = configured_sources();
    if (!passes_ldflags_to_nvcc(sources.empty() ? lines_of_makefiles(host_)
                                                : lines_of_makefile_templates(host_, sources)))
      return;
    for (const char* name : {"CPPFLAGS", "LDFLAGS"}) setup_.environment.erase(name);
    if (contains(join(setup_.command, " "), "configure"))
      setup_.remarks.emplace_back(
          "this project passes LDFLAGS to nvcc, so build it with `detect run -- make`");
  }

  void add_makefile() {
    Variables flags;
    for (const char* name : {"CPPFLAGS", "LDFLAGS"}) {
      if (setup_.environment.count(name) > 0) flags[name] = setup_.environment[name].value;
    }
    for (const auto& [name, value] : defaults_) offer(name, value);
    const std::string path = setup_.plan.directory + "/defaults.mk";
    setup_.files[path] = makefile_defaults(host_, flags, defaults_);
    prepend("MAKEFILES", replace_all(path, " ", "\\ "), " ");
  }

  Host& host_;
  Inputs inputs_;
  const Report& report_;
  std::string state_;
  std::string stand_in_ = parent_of(parent_of(own_program())) + "/libexec/ClusterDetect/stand-in";
  CompilerSetup setup_;
  Strings views_;  // that together have the headers of all packages
  Variables defaults_;
};

}  // namespace

CompilerSetup plan_compiler_setup(Host& host, const Report& report, const Strings& command,
                                  const std::string& state_directory) {
  if (contains(state_directory, ":"))
    throw InputError(state_directory + " has a colon, at which PATH would split it");
  return Planner(host, report, command, state_directory).run();
}

void write_compiler_setup(const CompilerSetup& setup) {
  std::error_code error;
  const auto make_directory = [&error](const std::string& directory) {
    fs::create_directories(directory, error);
    if (error) throw_write_error("cannot create " + directory, error.value());
  };
  for (const char* notes : {"/own", "/substitutes"}) make_directory(setup.plan.directory + notes);
  for (const auto& [path, text] : setup.files) {
    File present(path);
    if (present.error() == 0 && present.read(0, present.size()) == text) continue;
    make_directory(parent_of(path));
    write_own_file(path, text, "");
    if (starts_with(text, "#!"))
      fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
  }
  for (const auto& [link, target] : setup.links) {
    try {
      link_once(target, link);
    } catch (const std::system_error& failure) {
      throw_write_error("cannot create " + link, failure.code().value());
    }
  }
}

std::string state_directory_for(Host& host, const std::string& named) {
  const std::string state = host.env("XDG_STATE_HOME").value_or("");
  const std::string home = host.env("HOME").value_or("");
  const std::string directory = !named.empty()   ? named
                                : !state.empty() ? state + "/ClusterDetect"
                                : ::access(home.c_str(), W_OK) == 0
                                    ? home + "/.local/state/ClusterDetect"
                                    : ".clusterdetect";
  return tidy_path(fs::absolute(directory).string());
}

std::string plans_in(const std::string& state_directory) {
  return state_directory + "/builds";
}

}  // namespace clusterdetect
