#include "build/audit/uses.h"

#include <algorithm>

#include "build/audit/include_scan.h"
#include "build/lookups/names.h"
#include "core/base/path.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

const Package* owner_of(const std::string& name) {
  const auto named = library_named(name);
  return named ? named->package : nullptr;
}

// A sibling has the version of the main library beside it.
Use library_use(Finder& finder, const Package& package, Stage stage, const std::string& path,
                std::string cause) {
  Host& host = finder.host();
  Use use = {stage, path, std::move(cause), true, "", parent_of(host.real_path(path))};
  const auto named = library_named(name_of(path));
  Strings main = {path};
  if (named && !has(package.libraries, named->name)) {
    main = host.glob(use.home + "/lib" + package.libraries[0] + ".so*");
    main.push_back(path);
  }
  use.version = version_of_library(host, package, main[0]);
  return use;
}

std::vector<Loaded> loaded_by(Finder& finder, const std::string& file, bool is_undisturbed) {
  const std::string& architecture = finder.loader().binary(file).architecture;
  if (architecture == finder.toolchain().architecture && finder.toolchain().sysroot.empty())
    return (is_undisturbed ? finder.target_loader() : finder.loader()).load(file);
  Host& host = finder.host();
  return Loader(host, is_undisturbed ? LoaderSettings{architecture, "", "", ""}
                                     : current_loader_settings(host, architecture))
      .load(file);
}

void add_loaded(Finder& finder, const Loaded& loaded, Usage& usage) {
  if (loaded.path.empty())
    return usage.uses.push_back({Stage::kLoaded, loaded.name, "", false, "", ""});
  usage.uses.push_back(
      library_use(finder, *usage.package, Stage::kLoaded, loaded.path, word_for(loaded.route)));
}

class CommandReader {
 public:
  CommandReader(Finder& finder, const BuildTree& tree)
      : finder_(finder), host_(finder.host()), tree_(tree), scan_(host_) {
    lines_.reserve(tree.commands.size());
    for (const auto& command : tree.commands) {
      const CommandLine& line = lines_.emplace_back(command.parsed());
      if (!line.links && !line.sources.empty()) compiles_[line.output] = &line;
    }
  }

  std::vector<Usage> run(std::size_t first_link) {
    std::vector<Usage> all;
    for (std::size_t i = first_link; i < lines_.size(); ++i) {
      const CommandLine& link = lines_[i];
      std::map<const Package*, Usage> usages;
      for (const auto& library : link.links ? link.libraries : std::vector<LinkedName>{}) {
        const Package* package = owner_of(library.name);
        // A library that the build makes is the project's own, whatever its name.
        if (package == nullptr || is_built(library)) continue;
        Usage& usage =
            usages.try_emplace(package, Usage{package, link.output, !link.has_flag("-shared"), {}})
                .first->second;
        add_linked(link, library, usage);
      }
      for (auto& [package, usage] : usages) {
        add_compiled(link, usage);
        add_what_loads(link, usage);
        all.push_back(std::move(usage));
      }
    }
    return all;
  }

 private:
  [[nodiscard]] bool is_built(const LinkedName& library) const {
    const auto makes_it = [&library](const CommandLine& line) {
      return line.links && starts_with(name_of(line.output), "lib" + library.name + ".so") &&
             (library.path.empty() || parent_of(library.path) == parent_of(line.output));
    };
    return tree_.archives.count(library.path) > 0 ||
           std::any_of(lines_.begin(), lines_.end(), makes_it);
  }

  // Adds the cache entries that hold this value.
  [[nodiscard]] std::string with_setting(const std::string& cause, const std::string& value) const {
    Strings names;
    for (const auto& [name, held] : tree_.cache) {
      if (names.size() < 2 && !starts_with(name, "ClusterDetect_") && !starts_with(name, "_") &&
          contains(held, value) && has(split(held, ";"), value))
        names.push_back(name);
    }
    return names.empty() ? cause : cause + ", from " + join(names, " or ");
  }

  void add_linked(const CommandLine& link, const LinkedName& library, Usage& usage) {
    std::string path = library.path;
    std::string cause = with_setting("named by its path", path);
    if (path.empty()) {
      const std::string flag = "-l" + (library.file.empty() ? library.name : ":" + library.file);
      std::vector<SearchDir> directories = link.library_dirs;
      const Toolchain& toolchain = finder_.toolchain();
      for (const auto& list :
           {toolchain.link_directories,
            default_library_directories(toolchain.architecture, toolchain.sysroot),
            Strings{toolchain.sysroot + "/usr/local/lib"}}) {
        for (const auto& directory : list) directories.push_back({directory, "", 0});
      }
      for (const auto& directory : directories) {
        for (const auto& name : library.file_names()) {
          if (!path.empty() || !host_.is_file(join_path(directory.path, name))) continue;
          path = join_path(directory.path, name);
          cause = flag + (directory.flag.empty() ? ", in the linker's own path"
                                                 : " with -L" + directory.path);
        }
      }
      if (path.empty()) return usage.uses.push_back({Stage::kLinked, flag, "", false, "", ""});
    }
    // GCC spells the system's directories relative to its own.
    if (contains(path, "/../")) path = join_path(host_.real_path(parent_of(path)), name_of(path));
    usage.uses.push_back(library_use(finder_, *usage.package, Stage::kLinked, path, cause));
  }

  // The directory in which this compile finds the package's header.
  std::optional<SearchDir> header_dir_of(const CommandLine& line, const Package& package) {
    const Toolchain& toolchain = finder_.toolchain();
    Strings own = toolchain.system_include_dirs;
    append(own, {toolchain.sysroot + "/usr/local/include",
                 toolchain.sysroot + "/usr/include/" + toolchain.multiarch,
                 toolchain.sysroot + "/usr/include"});
    std::vector<SearchDir> directories = line.include_path();
    // The compiler ignores a flag for a directory that it has already.
    const auto is_own = [&own](const SearchDir& one) {
      return one.is_plain_include() && has(own, one.path);
    };
    directories.erase(std::remove_if(directories.begin(), directories.end(), is_own),
                      directories.end());
    const auto insert_before = [&](const Strings& added, const char* cause, const auto& is_later) {
      for (const auto& directory : added)
        directories.insert(std::find_if(directories.begin(), directories.end(), is_later),
                           {directory, cause, 0});
    };
    insert_before(own, "", [](const SearchDir& one) { return one.flag == "-idirafter"; });
    insert_before(
        finder_.inputs().paths(finder_.inputs().environment("CPATH")), "CPATH",
        [](const SearchDir& one) { return !one.is_plain_include() && one.flag != "CPATH"; });
    for (const auto& directory : directories) {
      if (host_.is_file(join_path(directory.path, package.header))) return directory;
    }
    return {};
  }

  [[nodiscard]] std::vector<const CommandLine*> compiles_of(const CommandLine& link) const {
    std::vector<const CommandLine*> lines;
    if (!link.sources.empty()) lines.push_back(&link);
    Strings objects = link.objects;
    for (const auto& input : link.objects) {
      if (const auto archive = tree_.archives.find(input); archive != tree_.archives.end())
        append(objects, archive->second);
    }
    for (const auto& object : objects) {
      if (const auto compile = compiles_.find(object); compile != compiles_.end())
        lines.push_back(compile->second);
    }
    return lines;
  }

  // The compiler's own record decides for what is built, and the text of the sources for the rest.
  bool any_reads(const std::vector<const CommandLine*>& lines, const Package& package) {
    Strings objects;
    for (const CommandLine* line : lines) objects.push_back(line->output);
    const auto recorded = recorded_dependencies(host_, tree_, objects);
    const auto is_header = [&package](const std::string& file) {
      return ends_with(file, "/" + package.header);
    };
    return std::any_of(lines.begin(), lines.end(), [&](const CommandLine* line) {
      const auto known = recorded.find(line->output);
      return known == recorded.end()
                 ? scan_.reaches(*line, package)
                 : std::any_of(known->second.begin(), known->second.end(), is_header);
    });
  }

  Use header_use(const Package& package, const SearchDir& directory) {
    // In a view, the header or its top directory is a link into the install.
    std::string include_dir = directory.path;
    const std::string first = path_parts(package.header)[0];
    for (const auto& link : {first, package.header}) {
      const auto target = host_.read_link(join_path(directory.path, link));
      if (target && contains(directory.path, "/views/") && ends_with(*target, "/" + link))
        include_dir = target->substr(0, target->size() - link.size() - 1);
    }
    auto [known, is_new] = installs_.try_emplace(package.name + include_dir);
    if (is_new) known->second = finder_.examine_copy(package, include_dir, "");
    const Install& install = known->second;
    const std::string flag = directory.flag.empty()      ? "in the compiler's own path"
                             : directory.flag == "CPATH" ? directory.flag
                             : include_dir != directory.path
                                 ? "through ClusterDetect's view"
                                 : directory.flag + " " + directory.path;
    return {
        Stage::kCompiled,
        join_path(include_dir, package.header),
        with_setting(flag, include_dir),
        true,
        install.version.empty() ? version_of_header(host_, package, include_dir) : install.version,
        install.library.empty() ? "" : parent_of(host_.real_path(install.library))};
  }

  void add_compiled(const CommandLine& link, Usage& usage) {
    const Package& package = *usage.package;
    std::map<std::string, std::pair<SearchDir, std::vector<const CommandLine*>>> by_header;
    for (const CommandLine* line : compiles_of(link)) {
      Strings key = {package.name};
      for (const auto& directory : line->include_dirs)
        append(key, {directory.flag, directory.path});
      auto [known, is_new] = header_dirs_.try_emplace(join(key, "\n"));
      if (is_new) known->second = header_dir_of(*line, package);
      if (!known->second) continue;
      auto& group = by_header[host_.stat(join_path(known->second->path, package.header)).identity];
      group.first = *known->second;
      group.second.push_back(line);
    }
    std::vector<Use> headers;
    for (const auto& [identity, group] : by_header) {
      Use use = header_use(package, group.first);
      const auto is_of_it = [&use](const Use& linked) { return linked.home == use.home; };
      // Reading sources takes time, and matters only for a header that would make a mix.
      if (std::any_of(usage.uses.begin(), usage.uses.end(), is_of_it) ||
          any_reads(group.second, package))
        headers.push_back(std::move(use));
    }
    usage.uses.insert(usage.uses.begin(), headers.begin(), headers.end());
  }

  // For a file that is not built yet, its link line tells the run path.
  Loaded will_load(const CommandLine& link, const std::string& soname) {
    Strings directories;
    for (const auto& entry : link.run_path)
      directories.push_back(replace_all(entry.path, "$ORIGIN", parent_of(link.output)));
    const std::string named = finder_.loader().first_in(directories, soname);
    const bool is_rpath = link.has_flag("--disable-new-dtags");
    Loaded loaded = finder_.loader().find(soname);
    if (named.empty() || loaded.route == Route::kPreload ||
        (loaded.is_from_environment() && !is_rpath))
      return loaded;
    return {soname, named, is_rpath ? Route::kRpath : Route::kRunpath, ""};
  }

  void add_what_loads(const CommandLine& link, Usage& usage) {
    if (finder_.toolchain().is_cross) return;
    if (host_.is_file(link.output)) {
      for (const auto& loaded : loaded_by(finder_, link.output, false)) {
        if (owner_of(name_of(loaded.name)) == usage.package) add_loaded(finder_, loaded, usage);
      }
      return;
    }
    for (const auto& use : std::vector(usage.uses)) {
      const std::string& soname = finder_.loader().binary(use.path).soname;
      if (use.stage == Stage::kLinked && use.is_found && !soname.empty())
        add_loaded(finder_, will_load(link, soname), usage);
    }
  }

  Finder& finder_;
  Host& host_;
  const BuildTree& tree_;
  IncludeScan scan_;
  std::vector<CommandLine> lines_;
  std::unordered_map<std::string, const CommandLine*> compiles_;  // by object
  std::unordered_map<std::string, std::optional<SearchDir>> header_dirs_;
  std::map<std::string, Install> installs_;
};

}  // namespace

std::vector<Usage> usage_by_commands(Finder& finder, const BuildTree& tree,
                                     std::size_t first_link) {
  return CommandReader(finder, tree).run(first_link);
}

std::vector<Usage> usage_by_binary(Finder& finder, const std::string& file) {
  std::map<const Package*, Usage> usages;
  const bool is_program = finder.loader().binary(file).kind == BinaryKind::kProgram;
  for (const auto& loaded : loaded_by(finder, file, false)) {
    if (const Package* package = owner_of(name_of(loaded.name)))
      add_loaded(finder, loaded,
                 usages.try_emplace(package, Usage{package, file, is_program, {}}).first->second);
  }
  for (const auto& loaded :
       usages.empty() ? std::vector<Loaded>{} : loaded_by(finder, file, true)) {
    const auto usage = usages.find(owner_of(name_of(loaded.name)));
    if (usage == usages.end() || loaded.needed_by != file ||
        (loaded.route != Route::kRpath && loaded.route != Route::kRunpath))
      continue;
    usage->second.uses.push_back(
        library_use(finder, *usage->first, Stage::kLinked, loaded.path, "as its run path shows"));
  }
  std::vector<Usage> all;
  for (auto& entry : usages) all.push_back(std::move(entry.second));
  return all;
}

}  // namespace clusterdetect
