#include "build/lookups/compiling.h"

#include <algorithm>

#include "build/lookups/view.h"
#include "core/base/path.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

// One install of one package that the build uses.
struct Use {
  const Lookup* lookup = nullptr;
  std::set<std::size_t> lookups;
  bool is_header_asked_for = false;
  bool replaces_answer = false;       // one that the targets may still have on their include paths
  bool is_header_unassigned = false;  // the project got no directory for it, as from a check
};

class IncludeArrangement {
 public:
  IncludeArrangement(Project& project, Targets& targets, const LinkedLookups& linked,
                     const Package& package)
      : project_(project),
        host_(project.host()),
        targets_(targets),
        linked_(linked),
        package_(package) {
    const Lookups& lookups = project.lookups();
    for (std::size_t i = 0; i < lookups.size(); ++i) {
      const Lookup& lookup = lookups[i];
      if (lookup.package != package.name || !lookup.copy) continue;
      // A library that the project merely looked for is no reason to change what it compiles.
      const auto links_it = [i](const auto& entry) { return entry.second.lookups.count(i) > 0; };
      const bool wants_header =
          lookup.part() == Part::kHeader || lookup.result == Result::kPkgConfig;
      if (!wants_header && std::none_of(linked.begin(), linked.end(), links_it)) continue;
      Use& use = uses_[host_.stat(header_of(lookup)).identity];
      if (use.lookup == nullptr || lookup.part() != Part::kHeader) use.lookup = &lookup;
      use.lookups.insert(i);
      use.replaces_answer = use.replaces_answer || !lookup.withdrawn_because.empty();
      use.is_header_asked_for = use.is_header_asked_for || wants_header;
      use.is_header_unassigned =
          use.is_header_unassigned || (lookup.part() == Part::kHeader && lookup.variable.empty());
    }
  }

  void run() {
    if (uses_.empty()) return;
    for (const auto& target : targets_.all()) {
      if (!target.is_compiled()) continue;
      const Use* linked = linked_use(target);
      const Use* use = linked != nullptr ? linked : shared_use();
      if (use != nullptr && use->lookup->copy->usable() && !use->lookup->copy->is_in_compiler)
        arrange(target, *use, linked != nullptr);
    }
  }

 private:
  [[nodiscard]] std::string header_of(const Lookup& lookup) const {
    return lookup.copy->include_dir.empty() ? ""
                                            : join_path(lookup.copy->include_dir, package_.header);
  }

  // The one install that the target links, or failing that, that the targets above it do.
  [[nodiscard]] const Use* linked_use(const Target& target) const {
    for (const auto& askers : {std::vector<const Target*>{&target}, targets_.users_of(target)}) {
      std::set<const Use*> found;
      for (const Target* asker : askers) {
        for (const auto& [identity, use] : linked_.count(asker) > 0 ? uses_ : no_uses_) {
          const auto& links = linked_.at(asker).lookups;
          if (std::find_first_of(links.begin(), links.end(), use.lookups.begin(),
                                 use.lookups.end()) != links.end())
            found.insert(&use);
        }
      }
      if (!found.empty()) return found.size() == 1 ? *found.begin() : nullptr;
    }
    return nullptr;
  }

  // Where the project has one install and it is ours, any target may include its headers: Gloo's
  // header reaches verbs.h, and a plugin that calls dlopen() links nothing.
  [[nodiscard]] const Use* shared_use() const {
    const Target* namesake = targets_.named(package_.libraries[0]);
    if (uses_.size() != 1 || (namesake != nullptr && namesake->is_compiled())) return nullptr;
    const Use& use = uses_.begin()->second;
    const bool is_projects = use.lookup->has_projects_copy() && !use.replaces_answer;
    return is_projects || use.lookup->result == Result::kFindPackage ? nullptr : &use;
  }

  [[nodiscard]] bool is_chosen_header(const std::string& header) const {
    const Lookups& lookups = project_.lookups();
    return project_.is_projects_own(header) ||
           std::any_of(lookups.begin(), lookups.end(), [&](const Lookup& lookup) {
             return lookup.package == package_.name && lookup.part() == Part::kHeader &&
                    lookup.has_projects_copy() && lookup.hold != Hold::kNone &&
                    host_.same_file(header_of(lookup), header);
           });
  }

  void arrange(const Target& target, const Use& use, bool is_linked) {
    const Install& copy = *use.lookup->copy;
    const std::string header = header_of(*use.lookup);
    const auto has_header = [&](const std::string& directory) {
      return host_.same_file(join_path(directory, package_.header), header);
    };
    std::vector<IncludeDir> path = include_path_of(project_, target);
    // nvcc adds its toolkit with -I. Any other compiler may get it from a target that we cannot
    // see.
    const std::string& toolkit = project_.finder().cuda().include_dir;
    const bool has_nvcc = !project_.inputs().variable("CMAKE_CUDA_COMPILER").empty() ||
                          !project_.inputs().variable("CUDA_TOOLKIT_ROOT_DIR").empty();
    const bool has_unknown_part = std::any_of(target.closure.begin(), target.closure.end(),
                                              [](const Target* part) { return !part->is_known; });
    if (!toolkit.empty() && (has_nvcc || has_unknown_part)) path.push_back({toolkit, !has_nvcc});

    bool has_rival = false;
    bool has_plain_rival = false;
    for (const auto& directory : path) {
      const std::string rival = join_path(directory.path, package_.header);
      if (!host_.is_file(rival) || has_header(directory.path)) continue;
      if (is_chosen_header(rival)) {
        if (is_linked && linked_.count(&target) > 0 && !linked_.at(&target).lookups.empty()) {
          project_.reply().warn(
              {"the project compiles against its own " + rival + ", but links " + copy.library});
        }
        return;
      }
      has_rival = true;
      // The view of an answer that was taken back need not force ours out of the system ones.
      const bool is_old_view = is_within(directory.path, project_.views_dir());
      if (is_old_view) project_.reply().call("put_first", {target.name, directory.path, "SYSTEM"});
      has_plain_rival = has_plain_rival || (!directory.is_system && !is_old_view);
    }
    const Strings& own_dirs = target.get(Property::kIncludeDirectories);
    const Strings implicit = project_.implicit_include_dirs();
    const auto by_default =
        std::find_if(implicit.begin(), implicit.end(), [this](const std::string& directory) {
          return host_.is_file(join_path(directory, package_.header));
        });
    const bool is_reached = std::any_of(own_dirs.begin(), own_dirs.end(), has_header) ||
                            (by_default != implicit.end() && has_header(*by_default));
    const bool is_arranged = is_ours_to_arrange(project_, *use.lookup) ||
                             (use.is_header_asked_for && !use.lookup->has_projects_copy());
    // CMake's own module and a Config file bring their include directories themselves.
    const bool is_provided =
        use.lookup->result == Result::kFindPackage || (!is_arranged && use.is_header_asked_for);
    if (!is_arranged && use.lookup->list_file.empty() && !use.replaces_answer) return;
    // The copy that ours replaces was in a system directory, where -Werror did not apply to it.
    for (const auto& directory : path) {
      if (is_arranged && by_default != implicit.end() && !has_plain_rival && !directory.is_system &&
          has_header(directory.path) && !has_other_headers(host_, package_, directory.path))
        project_.reply().call("put_first", {target.name, directory.path, "SYSTEM"});
    }
    // As a system directory if that is enough, since warnings in those headers stay silent then.
    if (has_rival || (!is_reached && !is_provided) ||
        (has_unknown_part && is_arranged && !is_system_prefix(copy.prefix))) {
      project_.reply().call("put_first", {target.name, View(project_, package_, copy).first(),
                                          has_plain_rival ? "" : "SYSTEM"});
    }
    // What the package's headers include in turn comes last, where it can hide nothing.
    for (const auto& directory :
         is_arranged && (is_linked || is_reached || use.is_header_unassigned)
             ? copy.more_include_dirs
             : Strings{}) {
      project_.reply().call("add_compile_option",
                            {target.name, "$<$<COMPILE_LANGUAGE:C,CXX>:-idirafter" +
                                              in_generator_expression(directory) + ">"});
    }
  }

  Project& project_;
  Host& host_;
  Targets& targets_;
  const LinkedLookups& linked_;
  const Package& package_;
  std::map<std::string, Use> uses_;  // by the identity of the header
  std::map<std::string, Use> no_uses_;
};

// install(EXPORT) refuses a directory in the build tree, and rightly.
void keep_views_out_of_exports(Project& project, Targets& targets, const Target& target,
                               Property list) {
  Strings elements;
  for (const auto& element : target.get(list)) {
    const auto values = values_of(element);
    std::string rewritten = element;
    for (auto value = values.rbegin(); value != values.rend(); ++value) {
      if (!is_within(value->text, project.views_dir())) continue;
      rewritten.replace(
          value->position, value->text.size(),
          "$<BUILD_INTERFACE:" + in_generator_expression(value->text) + ">$<INSTALL_INTERFACE:" +
              in_generator_expression(directory_behind_view(project, value->text)) + ">");
    }
    // CMake looks for the build tree's name in all that lies inside an INSTALL_INTERFACE.
    if (starts_with(element, "$<INSTALL_INTERFACE:") && rewritten != element) {
      rewritten =
          replace_all(element, values[0].text,
                      in_generator_expression(directory_behind_view(project, values[0].text)));
    }
    elements.push_back(rewritten);
  }
  targets.set(target, list, elements);
}

}  // namespace

std::vector<IncludeDir> include_path_of(Project& project, const Target& target) {
  std::vector<IncludeDir> path;
  const auto add = [&path](const Strings& directories, bool is_system) {
    for (const auto& directory : directories) {
      if (starts_with(directory, "/")) path.push_back({tidy_path(directory), is_system});
    }
  };
  Strings flags = shell_words(project.detail(target.name + " COMPILER_FLAGS"));
  for (const Target* part : target.closure) {
    const Property list = part == &target && target.is_compiled()
                              ? Property::kIncludeDirectories
                              : Property::kInterfaceIncludeDirectories;
    for (const auto& element : part->get(list)) {
      for (const auto& value : values_of(element)) add({value.text}, part->is_imported);
    }
    append(flags, flag_words(part->get(Property::kCompileOptions)));
  }
  add(flag_values(flags, "-I"), false);
  add(flag_values(flags, "-isystem"), true);
  const Inputs& inputs = project.inputs();
  add(inputs.paths(inputs.environment("CPATH")), false);
  for (const char* name : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    add(inputs.paths(inputs.environment(name)), true);
  return path;
}

std::string own_header_of(Project& project, const Target& target, const Package& package) {
  for (const auto& directory : include_path_of(project, target)) {
    std::string header = join_path(directory.path, package.header);
    if (project.is_projects_own(header) && project.host().is_file(header)) return header;
  }
  return {};
}

void arrange_includes(Project& project, Targets& targets, const LinkedLookups& linked) {
  for (const auto& target : targets.all()) {
    for (const Property list :
         {Property::kInterfaceIncludeDirectories, Property::kInterfaceSystemIncludeDirectories,
          Property::kInterfaceLinkDirectories}) {
      if (!target.is_imported) keep_views_out_of_exports(project, targets, target, list);
    }
  }
  for (const auto& package : all_packages())
    IncludeArrangement(project, targets, linked, package).run();
}

}  // namespace clusterdetect
