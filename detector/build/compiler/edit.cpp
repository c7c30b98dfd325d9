// A copy that the command names stands, and then nothing of that package is touched. The system's
// directories and a CUDA toolkit are no such choice, since builds name those just in case.
#include "build/compiler/edit.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <utility>

#include "build/compiler/bystanders.h"
#include "build/compiler/journal.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

bool exists(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0;
}

std::string resolved(const std::string& path) {
  std::array<char, PATH_MAX> real;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  return ::realpath(path.c_str(), real.data()) == nullptr ? path : real.data();
}

Strings listed_in(const char* variable) {
  const char* value = std::getenv(variable);
  return split(value == nullptr ? "" : value, ":");
}

class Editor {
 public:
  Editor(const Plan& plan, CommandLine& line)
      : plan_(plan), line_(line), before_(line.arguments.size() + 1) {}

  Edit run() {
    if (is_for_another_target()) return {};
    if (!line_.sources.empty()) {
      include_path_ = line_.include_path();
      for (const auto& package : plan_.packages) arrange_headers(package);
      add_last_views();
    }
    if (line_.links) arrange_link();
    std::vector<Argument> edited;
    for (std::size_t at = 0; at < before_.size(); ++at) {
      edited.insert(edited.end(), before_[at].begin(), before_[at].end());
      if (at < line_.arguments.size()) edited.push_back(line_.arguments[at]);
    }
    line_.arguments = std::move(edited);
    return edit_;
  }

 private:
  [[nodiscard]] bool is_for_another_target() const {
    if (!line_.sysroot.empty() && line_.sysroot != "/" && plan_.sysroot.empty() &&
        !contains(line_.sysroot, "-conda"))
      return true;
    const auto& arguments = line_.arguments;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& text = arguments[i].text;
      const std::string next = i + 1 < arguments.size() ? arguments[i + 1].text : "";
      if (text == "-m" && arguments[i].is_for_linker) return next != plan_.emulation;
      const bool names_target = text == "-target" || starts_with(text, "--target=");
      if (text == "-m32" || text == "-nostdinc" ||
          (names_target && !plan_.is_target(text == "-target" ? next : text.substr(9))))
        return true;
    }
    return false;
  }

  void insert(std::size_t at, const Strings& words) {
    const CommandLine parsed(words, "/", Caller::kDriver);
    for (Argument argument : parsed.arguments) {
      const bool is_drivers_option = !argument.is_for_linker && argument.text == "-no-pie";
      if (line_.caller == Caller::kLinker && is_drivers_option) continue;
      before_[at].push_back(std::move(argument));
    }
    edit_.is_changed = edit_.is_changed || !words.empty();
  }

  [[nodiscard]] bool is_system(const std::string& directory) const {
    return has(plan_.system_dirs, resolved(directory));
  }

  static bool is_toolkit(const std::string& directory) {
    return exists(directory + "/cuda.h") || exists(directory + "/../include/cuda.h") ||
           exists(directory + "/../../include/cuda.h");
  }

  [[nodiscard]] bool follows_own(const PlannedPackage& package, const Strings& own) const {
    return has(own, package.name) ||
           std::any_of(package.follows.begin(), package.follows.end(),
                       [&own](const std::string& other) { return has(own, other); });
  }

  bool source_includes(const PlannedPackage& package) {
    if (!source_text_) {
      source_text_.emplace();
      for (const auto& source : line_.sources) *source_text_ += File(source).read(0, 16384);
    }
    // A toolkit has several headers to begin with, such as cuda.h and cuda_runtime_api.h.
    const std::string name = package.toolkit_dirs.empty()
                                 ? package.header
                                 : package.header.substr(0, package.header.find('_'));
    return contains(*source_text_, "<" + name) || contains(*source_text_, "\"" + name);
  }

  [[nodiscard]] static bool names_toolkit(const PlannedPackage& toolkit,
                                          const std::vector<SearchDir>& named) {
    return std::any_of(named.begin(), named.end(), [&toolkit](const SearchDir& directory) {
      return has(toolkit.toolkit_dirs, parent_of(directory.path));
    });
  }

  // In conda and in wheels, the headers are not all in $CUDA_HOME/include.
  void complete_toolkit_headers(const PlannedPackage& toolkit) {
    if (!names_toolkit(toolkit, line_.include_dirs)) {
      if (source_includes(toolkit)) add_once(edit_.missing, toolkit.name);
      return;
    }
    Strings directories = toolkit.later_include_dirs;
    directories.push_back(toolkit.include_dir);
    for (const auto& directory : directories) {
      const auto is_it = [&directory](const SearchDir& named) { return named.path == directory; };
      if (std::none_of(include_path_.begin(), include_path_.end(), is_it))
        insert(line_.arguments.size(), {"-idirafter", directory});
    }
  }

  // Nor are the libraries in $CUDA_HOME/lib64 there.
  void complete_toolkit_link(const PlannedPackage& toolkit,
                             const std::vector<LinkedName>& mentions) {
    const bool is_named = names_toolkit(toolkit, line_.library_dirs);
    bool is_shared = false;
    for (const auto& library : mentions) {
      const std::string file = file_for(toolkit, library);
      const std::string named = named_directory_of(library);
      if (!is_named && named.empty()) add_once(edit_.missing, toolkit.name);
      if (!is_named || file.empty() ||
          (!named.empty() && !is_within(named, toolkit.toolkit_dirs[0])))
        continue;
      our_libraries_.push_back(file);
      is_shared = is_shared || (contains(file, ".so") && !contains(file, "/stubs/"));
      if (!named.empty()) continue;
      line_.arguments[library.at] = {file, true};
      edit_.is_changed = true;
    }
    if (is_shared) add_run_path(toolkit);
  }

  [[nodiscard]] static std::string file_for(const PlannedPackage& package,
                                            const LinkedName& library) {
    for (const auto& name : library.file_names()) {
      if (package.files.count(name) > 0) return package.files.at(name);
    }
    return {};
  }

  void arrange_headers(const PlannedPackage& package) {
    if (!package.is_found() && source_includes(package)) add_once(edit_.missing, package.name);
    if (!package.toolkit_dirs.empty()) return complete_toolkit_headers(package);
    if (package.view.empty()) return;
    if (follows_own(package, edit_.own_headers)) return edit_.own_headers.push_back(package.name);
    const auto has_header = [&package](const std::string& directory) {
      return exists(directory + "/" + package.header);
    };
    const auto first =
        std::find_if(include_path_.begin(), include_path_.end(), [&](const auto& one) {
          return one.flag != "-idirafter" && has_header(one.path) && !is_system(one.path);
        });
    const bool is_named = first != include_path_.end();
    const bool is_chosen = is_named && resolved(first->path + "/" + package.header) ==
                                           resolved(package.include_dir + "/" + package.header);
    if (has_header(parent_of(line_.sources[0])) ||
        (is_named && !is_chosen && !is_toolkit(first->path)))
      return edit_.own_headers.push_back(package.name);
    // As a system directory where that is enough, so that the headers give no warnings.
    const Strings exported = listed_in("CPATH");
    const bool needs_plain_include = is_fortran_source(line_.sources[0]) ||
                                     (is_named && first->is_plain_include()) ||
                                     std::any_of(exported.begin(), exported.end(), has_header);
    const std::size_t end = line_.arguments.size();
    if (!is_chosen || (needs_plain_include && !first->is_plain_include())) {
      const bool goes_before = is_named && first->is_plain_include() == needs_plain_include;
      if (needs_plain_include) {
        insert(goes_before ? first->at : end, {"-I" + package.view});
      } else if (goes_before) {
        insert(first->at, {"-isystem", package.view});
      } else {
        last_views_.push_back(package.view);
      }
    }
    for (const auto& directory : package.later_include_dirs) {
      if (source_includes(package)) insert(end, {"-idirafter", directory});
    }
  }

  void add_last_views() {
    if (last_views_.size() > 1 && edit_.own_headers.empty() && !plan_.merged_view.empty())
      last_views_ = {plan_.merged_view};
    for (const auto& view : last_views_) insert(line_.arguments.size(), {"-isystem", view});
  }

  // The driver hands LIBRARY_PATH to the linker as further -L options, after the build's own.
  [[nodiscard]] Strings named_library_dirs() const {
    Strings directories;
    for (const auto& directory : line_.library_dirs) directories.push_back(directory.path);
    for (const auto& implicit :
         line_.caller == Caller::kLinker ? listed_in("LIBRARY_PATH") : Strings{}) {
      const auto last = std::find(directories.rbegin(), directories.rend(), tidy_path(implicit));
      if (last != directories.rend()) directories.erase(std::next(last).base());
    }
    return directories;
  }

  // The directory of the file that the command's own words lead to; empty if they lead to none.
  [[nodiscard]] std::string named_directory_of(const LinkedName& library) const {
    if (!library.path.empty()) return parent_of(library.path);
    for (const auto& directory : named_library_dirs()) {
      for (const auto& name : library.file_names()) {
        if (exists(directory + "/" + name)) return directory;
      }
    }
    return {};
  }

  // Where only the link is seen, the toolkit's header was read too if the build names the toolkit.
  [[nodiscard]] bool is_own(const PlannedPackage& package, const LinkedName& library) const {
    const std::string directory = named_directory_of(library);
    return !directory.empty() && !has(package.library_dirs, resolved(directory)) &&
           !is_system(directory) && (line_.caller == Caller::kLinker || !is_toolkit(directory));
  }

  void arrange_link() {
    std::optional<Strings> own;
    bool uses_a_package = false;
    for (const auto& package : plan_.packages) {
      std::vector<LinkedName> mentions;
      std::copy_if(
          line_.libraries.begin(), line_.libraries.end(), std::back_inserter(mentions),
          [&](const LinkedName& library) { return has(package.link_names, library.name); });
      if (mentions.empty()) continue;
      uses_a_package = true;
      if (!package.toolkit_dirs.empty()) {
        complete_toolkit_link(package, mentions);
        continue;
      }
      if (!own)
        append(own.emplace(own_headers_of(plan_.directory, line_.objects)), edit_.own_headers);
      if (std::any_of(mentions.begin(), mentions.end(),
                      [&](const LinkedName& library) { return is_own(package, library); }))
        own->push_back(package.name);
      if (follows_own(package, *own)) continue;
      if (package.is_found()) {
        link_chosen(package, mentions);
      } else {
        add_once(edit_.missing, package.name);
      }
    }
    if (!added_run_path_.empty()) protect_bystanders();
    if (uses_a_package) help_condas_linker();
  }

  void link_chosen(const PlannedPackage& package, const std::vector<LinkedName>& mentions) {
    std::optional<std::size_t> last;
    for (const auto& library : mentions) {
      const std::string file = file_for(package, library);
      if (file.empty()) continue;
      our_libraries_.push_back(file);
      const std::string named = named_directory_of(library);
      if (!is_system(parent_of(file)) || (!named.empty() && !is_system(named))) {
        // For the linker, so that an earlier -x does not make it a source.
        line_.arguments[library.at] = {file, true};
        edit_.is_changed = true;
      }
      // The needs are those of the chosen library, and an archive in its place has others.
      if (ends_with(file, ".a") == package.is_static()) last = library.at;
    }
    if (!last) return;
    append(our_libraries_, package.needs);
    for (const auto& need : package.needs) {
      if (!line_.is_static || !contains(need, ".so"))
        insert(*last + 1, need[0] == '-' ? Strings{need} : Strings{"-Xlinker", need});
    }
    if (!line_.is_static) add_run_path(package);
  }

  // After the build's own entries, but before any that has another copy.
  void add_run_path(const PlannedPackage& package) {
    const auto has_rival = [&package](const SearchDir& entry) {
      return !has(package.library_dirs, resolved(entry.path)) &&
             std::any_of(package.files.begin(), package.files.end(), [&entry](const auto& file) {
               return contains(file.first, ".so.") && exists(entry.path + "/" + file.first);
             });
    };
    const auto rival = std::find_if(line_.run_path.begin(), line_.run_path.end(), has_rival);
    const std::size_t at = rival == line_.run_path.end() ? line_.arguments.size() : rival->at;
    Strings directories = package.run_path;
    // ld reads this variable only if it is given no -rpath.
    if (line_.run_path.empty() && !directories.empty())
      append(directories, listed_in("LD_RUN_PATH"));
    for (const auto& directory : directories) {
      const auto is_it = [&directory](const SearchDir& entry) { return entry.path == directory; };
      if (std::any_of(line_.run_path.begin(), rival, is_it) || has(added_run_path_, directory))
        continue;
      added_run_path_.push_back(directory);
      run_path_start_ = std::min(run_path_start_, at);
      insert(at, {"-Xlinker", "-rpath", "-Xlinker", directory});
    }
  }

  // The shared library that the linker takes for a word; empty if it takes none that we can see.
  [[nodiscard]] std::string shared_file_of(const LinkedName& library) const {
    if (!library.path.empty() || library.wants_archive) return library.path;
    Strings directories = {named_directory_of(library)};
    append(directories, plan_.system_dirs);
    for (const auto& directory : directories) {
      std::string file = directory + "/" + library.file_names()[0];
      if (!directory.empty() && exists(file)) return file;
    }
    return {};
  }

  // Puts directories before ours, so that the command's other libraries load as they were linked.
  void protect_bystanders() {
    Host host{Machine()};
    RunPath ours(host);
    ours.add_directories(added_run_path_);
    ours.add_libraries(our_libraries_);
    Strings first;
    Variables cornered;
    for (const auto& library : line_.libraries) {
      const auto bystander = ours.bystander(shared_file_of(library));
      const auto comes_first = [&](const SearchDir& entry) {
        return entry.at < run_path_start_ && exists(entry.path + "/" + bystander->soname);
      };
      if (!bystander || std::any_of(line_.run_path.begin(), line_.run_path.end(), comes_first))
        continue;
      if (is_within(bystander->file, plan_.project) && !is_system(parent_of(bystander->file))) {
        // It is not in its final place, but will be installed with the program.
        for (const char* place : {"$ORIGIN", "$ORIGIN/../lib", "$ORIGIN/../lib64"})
          add_once(first, place);
      } else if (bystander->protection == Protection::kOwnDirectory) {
        add_once(first, parent_of(bystander->file));
      } else if (bystander->protection == Protection::kLink && bystander->is_harmed(host)) {
        cornered[bystander->soname] = bystander->file;
      } else {
        add_once(edit_.substitutes, bystander->substitute);
      }
    }
    if (!cornered.empty()) first.push_back(directory_of_links(plan_.views, cornered));
    const auto added = std::exchange(before_[run_path_start_], {});
    for (const auto& directory : first)
      insert(run_path_start_, {"-Xlinker", "-rpath", "-Xlinker", directory});
    before_[run_path_start_].insert(before_[run_path_start_].end(), added.begin(), added.end());
  }

  // conda's Python links with an ld that does not look in the system's directories for needs.
  void help_condas_linker() {
    const auto names_it = [](const Argument& argument) {
      return contains(argument.text, "/compiler_compat");
    };
    if (!plan_.sysroot.empty() ||
        std::none_of(line_.arguments.begin(), line_.arguments.end(), names_it))
      return;
    Strings directories = named_library_dirs();
    append(directories, added_run_path_);
    append(directories, plan_.system_dirs);
    insert(line_.arguments.size(), {"-Xlinker", "-rpath-link", "-Xlinker", join(directories, ":")});
  }

  const Plan& plan_;
  CommandLine& line_;
  std::vector<std::vector<Argument>> before_;  // what is to go before each argument, and at the end
  std::vector<SearchDir> include_path_;
  std::optional<std::string> source_text_;
  Strings last_views_;  // that go after all of the command's own directories
  Strings our_libraries_;
  Strings added_run_path_;
  std::size_t run_path_start_ = SIZE_MAX;  // the argument that the first of those goes before
  Edit edit_;
};

}  // namespace

Edit edit_command(const Plan& plan, CommandLine& line) {
  return Editor(plan, line).run();
}

}  // namespace clusterdetect
