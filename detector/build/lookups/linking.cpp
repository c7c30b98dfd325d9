#include "build/lookups/linking.h"

#include <algorithm>

#include "build/lookups/answers.h"
#include "build/lookups/compiling.h"
#include "build/lookups/view.h"
#include "build/lookups/yielding.h"
#include "core/base/path.h"
#include "core/resolve/config_file.h"
#include "core/resolve/run_path.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

// One place where a target names one of our libraries.
struct Mention {
  std::string word;
  std::size_t lookup = 0;
  bool is_bare = false;
};

class LinkArrangement {
 public:
  LinkArrangement(Project& project, Targets& targets)
      : project_(project), host_(project.host()), targets_(targets) {}

  LinkedLookups run() {
    for (const auto& target : targets_.all()) find_mentions(target);
    add_implied_verbs();
    LinkedLookups linked;
    for (const auto& [target, mentions] : mentions_) {
      const Strings passed_on =
          linker_words(flag_words(target->get(Property::kInterfaceLinkLibraries)));
      for (const auto& mention : mentions) {
        const bool is_private = target->is_linked() && !has(passed_on, mention.word);
        for (const Target* user : is_private ? std::vector{target} : targets_.users_of(*target))
          linked[user].lookups.insert(mention.lookup);
      }
    }
    add_what_loads_below(linked);
    yield_where_needed(project_, targets_, linked);
    add_what_is_opened(linked);
    for (const auto& target : targets_.all()) {
      if (target.is_imported && target.is_in_reach) replace_outdated_libraries(target);
      if (target.is_imported) continue;
      for (const Property list : kLinkLists) rewrite(target, list);
      if (target.is_linked() && linked.count(&target) > 0)
        complete_link(target, linked.at(&target));
    }
    return linked;
  }

 private:
  [[nodiscard]] Strings link_words(const Target& target) const {
    Strings words;
    for (const Property list : {Property::kLinkLibraries, Property::kInterfaceLinkLibraries,
                                Property::kLinkOptions, Property::kLocation}) {
      append(words, flag_words(target.get(list)));
    }
    if (target.is_linked())
      append(words, shell_words(project_.detail(target.name + " LINKER_FLAGS")));
    return linker_words(words);
  }

  void add_what_loads_below(LinkedLookups& linked) const {
    std::vector<const Target*> waiting;
    for (const auto& entry : linked) waiting.push_back(entry.first);
    while (!waiting.empty()) {
      const Target* library = waiting.back();
      waiting.pop_back();
      if (library->is_imported || library->kind != TargetKind::kSharedLibrary) continue;
      std::set<std::size_t> loaded = linked[library].lookups;
      loaded.insert(linked[library].below.begin(), linked[library].below.end());
      for (const Target* user : targets_.users_of(*library)) {
        for (const std::size_t index : user->is_linked() ? loaded : std::set<std::size_t>{}) {
          if (linked[user].lookups.count(index) == 0 && linked[user].below.insert(index).second)
            waiting.push_back(user);
        }
      }
    }
  }

  void add_what_is_opened(LinkedLookups& linked) const {
    const Lookups& lookups = project_.lookups();
    std::set<std::string> linked_packages;
    for (const auto& entry : linked) {
      for (const std::size_t index : entry.second.lookups)
        linked_packages.insert(lookups[index].package);
    }
    for (std::size_t i = 0; i < lookups.size(); ++i) {
      if (lookups[i].part() != Part::kHeader || lookups[i].variable.empty() ||
          linked_packages.count(lookups[i].package) > 0)
        continue;
      const auto is_answer = [&](const IncludeDir& directory) {
        return directory.path == lookups[i].value;
      };
      for (const auto& target : targets_.all()) {
        const auto path =
            target.is_compiled() ? include_path_of(project_, target) : std::vector<IncludeDir>{};
        if (std::none_of(path.begin(), path.end(), is_answer)) continue;
        for (const Target* user :
             target.is_linked() ? std::vector{&target} : targets_.users_of(target))
          linked[user].opened.insert(i);
      }
    }
  }

  // Where the linker is told to look, in any link that this target's libraries end up in.
  [[nodiscard]] Strings link_dirs_for(const Target& target) const {
    std::set<const Target*> seen;
    Strings directories;
    for (const Target* user : targets_.users_of(target)) {
      for (const Target* part : user->closure) {
        if (!seen.insert(part).second) continue;
        Strings named = flag_values(link_words(*part), "-L");
        for (const Property list :
             {Property::kLinkDirectories, Property::kInterfaceLinkDirectories})
          append(named, flag_words(part->get(list)));
        for (const auto& directory : named) {
          // Ninja links in the top of the build tree, and make in the target's own directory.
          for (const auto& base :
               {project_.inputs().variable("CMAKE_BINARY_DIR"), user->binary_directory})
            add_once(directories,
                     tidy_path(starts_with(directory, "/") ? directory : base + "/" + directory));
        }
      }
    }
    return directories;
  }

  // A library that is not there yet may be one that the project is going to build.
  [[nodiscard]] bool may_be_built_in(const std::string& directory, const Package& package) const {
    const auto may_build_it = [&package](const Target& other) {
      return other.kind == TargetKind::kExternalProject ||
             (other.is_compiled() &&
              has(library_names_of(package),
                  other.output_name.empty() ? other.name : other.output_name));
    };
    const std::string sources = project_.inputs().variable("CMAKE_SOURCE_DIR");
    const std::string binaries = project_.inputs().variable("CMAKE_BINARY_DIR");
    return project_.is_projects_own(directory) &&
           (contains(lower(directory.substr(is_within(directory, binaries) ? binaries.size()
                                                                           : sources.size())),
                     package.key()) ||
            (is_within(directory, binaries) &&
             std::any_of(targets_.all().begin(), targets_.all().end(), may_build_it)));
  }

  void find_own_library(const Target& target, Lookup& lookup) const {
    Strings files = {"lib" + lookup.name + ".a"};
    if (lookup.linkage != Linkage::kStatic)
      files.insert(files.begin(), "lib" + lookup.name + ".so");
    if (!lookup.file_name.empty()) files = {lookup.file_name};
    const auto is_found_in = [&](const std::string& directory) {
      for (const auto& file : files) {
        if (lookup.own_file.empty() && host_.is_file(join_path(directory, file)))
          lookup.own_file = behind_view(project_, join_path(directory, file));
      }
      return !lookup.own_file.empty();
    };
    for (const auto& directory : link_dirs_for(target)) {
      lookup.claim = Claim::kHint;
      if (is_found_in(directory)) return;
      if (!may_be_built_in(directory, lookup.described())) continue;
      lookup.own_file = join_path(directory, files[0]);
      return;
    }
    lookup.claim = Claim::kDefaultPath;
    for (const auto& directory : project_.implicit_link_dirs()) {
      if (is_found_in(directory)) return;
    }
  }

  // Many targets name the same library, and one lookup does for all that mean the same by it.
  std::optional<std::size_t> add_once_per_file(const Lookup& lookup) {
    const Lookups& lookups = project_.lookups();
    const auto same = std::find_if(lookups.begin(), lookups.end(), [&lookup](const Lookup& other) {
      return std::tie(other.result, other.name, other.linkage, other.list_file, other.own_file,
                      other.variable) == std::tie(lookup.result, lookup.name, lookup.linkage,
                                                  lookup.list_file, lookup.own_file,
                                                  lookup.variable);
    });
    return same != lookups.end() ? static_cast<std::size_t>(same - lookups.begin())
                                 : add_lookup(project_, lookup);
  }

  std::optional<std::size_t> answer_bare_name(const Target& target, const std::string& word,
                                              const LibraryName& named, bool is_static) {
    Lookup lookup;
    lookup.package = named.package->name;
    lookup.list_file = project_.detail("list_file");
    if (lookup.list_file.empty()) lookup.list_file = target.directory + "/CMakeLists.txt";
    // A header in the project's own tree is its choice, though no lookup has told us of it.
    if (const std::string header = own_header_of(project_, target, *named.package);
        !header.empty()) {
      Lookup bundled = lookup;
      bundled.result = Result::kIncludeDirectory;
      bundled.name = named.package->header;
      bundled.label = "the include path of " + target.name;
      bundled.own_file = header;
      bundled.own_value = header.substr(0, header.size() - bundled.name.size() - 1);
      add_once_per_file(bundled);
    }
    lookup.result = Result::kLinkName;
    lookup.name = named.name;
    lookup.file_name = named.file_name;
    lookup.linkage = is_static ? Linkage::kStatic : named.linkage;
    lookup.label = "the link name " + word;
    find_own_library(target, lookup);
    return add_once_per_file(lookup);
  }

  std::optional<std::size_t> lookup_of_path(const Target& target, const std::string& word,
                                            const LibraryName& named) {
    const std::string path = behind_view(project_, word);
    Lookups& lookups = project_.lookups();
    for (std::size_t i = 0; i < lookups.size(); ++i) {
      if (lookups[i].part() == Part::kLibrary &&
          (lookups[i].file == path || has(lookups[i].earlier_values, path)))
        return i;
    }
    const std::string directory = parent_of(host_.real_path(path));
    for (std::size_t i = 0; i < lookups.size(); ++i) {
      const auto& copy = lookups[i].copy;
      if (copy && lookups[i].package == named.package->name && !copy->library.empty() &&
          parent_of(host_.real_path(copy->library)) == directory)
        return i;
    }
    // It leads no other lookup, so it is in no file.
    Lookup lookup;
    lookup.package = named.package->name;
    lookup.name = named.name;
    lookup.label = "a path on the link line of " + target.name;
    lookup.own_file = lookup.own_value = lookup.file = lookup.value = path;
    lookup.own_copy = lookup.copy = examine_own_result(project_, lookup);
    if (lookup.copy->refusal.reason == Reason::kMissingSymbol) return {};
    lookups.push_back(std::move(lookup));
    return lookups.size() - 1;
  }

  void find_mentions(const Target& target) {
    const Strings words = link_words(target);
    const auto links_statically = [this](const Target* user) {
      return user->is_linked() && has(link_words(*user), "-static");
    };
    bool is_after_bstatic = false;
    for (const auto& word : words) {
      if (contains(word, "-Bstatic") || contains(word, "-Bdynamic"))
        is_after_bstatic = ends_with(word, "-Bstatic");
      const bool is_path = starts_with(word, "/");
      const std::size_t start = starts_with(word, "-l:") ? 3 : starts_with(word, "-l") ? 2 : 0;
      const auto named = library_named(is_path ? name_of(word) : word.substr(start));
      if (!named || targets_.named(word) != nullptr || mention_of(target, word) != nullptr)
        continue;
      if (is_path ? named->file_name.empty()
                  : starts_with(word.substr(start), "lib") && named->file_name.empty())
        continue;
      const auto& users = targets_.users_of(target);
      const auto lookup =
          is_path ? lookup_of_path(target, word, *named)
                  : answer_bare_name(target, word, *named,
                                     is_after_bstatic ||
                                         std::any_of(users.begin(), users.end(), links_statically));
      if (lookup) mentions_[&target].push_back({word, *lookup, !is_path});
    }
  }

  [[nodiscard]] const std::vector<Mention>& mentions_of(const Target& target) const {
    static const std::vector<Mention> none;
    const auto found = mentions_.find(&target);
    return found == mentions_.end() ? none : found->second;
  }

  [[nodiscard]] const Mention* mention_of(const Target& target, const std::string& word) const {
    for (const auto& mention : mentions_of(target)) {
      if (mention.word == word) return &mention;
    }
    return nullptr;
  }

  // Gloo's and librdmacm's headers include verbs.h, though the project never asks for that.
  void add_implied_verbs() {
    const Package& verbs = package_named("IBVerbs", "");
    const Lookups lookups = project_.lookups();
    const auto is_for_verbs = [&verbs](const Lookup& other) {
      return other.package == verbs.name && other.result != Result::kFindPackage;
    };
    for (const auto& user :
         std::any_of(lookups.begin(), lookups.end(), is_for_verbs) ? Lookups{} : lookups) {
      if (!user.copy || user.has_projects_copy() || user.result == Result::kFindPackage ||
          (!user.described().uses_verbs() && !has(user.copy->features, "ibverbs")))
        continue;
      Lookup lookup;
      lookup.package = verbs.name;
      lookup.result = Result::kIncludeDirectory;
      lookup.name = verbs.header;
      lookup.label = user.package + "'s headers";
      add_lookup(project_, lookup);
      return;
    }
  }

  // What must follow the lookup's library on a link line.
  [[nodiscard]] Strings needs_of(const Lookup& lookup) const {
    if (!is_ours_to_arrange(project_, lookup)) return {};
    Strings needs = lookup.copy->link_libraries;
    for (auto& need : needs) {
      // Another of our packages, for which the project may have a copy of its own.
      const auto named = library_named(name_of(need));
      for (const auto& other :
           named && named->package->name != lookup.package ? project_.lookups() : Lookups{}) {
        if (other.part() == Part::kLibrary && other.name == named->name && !other.file.empty())
          need = other.file;
      }
    }
    needs.erase(std::remove(needs.begin(), needs.end(), lookup.file), needs.end());
    return needs;
  }

  // The words that take the place of a mention.
  [[nodiscard]] Strings replacement_of(const Mention& mention) const {
    const Lookup& lookup = project_.lookups()[mention.lookup];
    const bool is_outdated = has(lookup.earlier_values, behind_view(project_, mention.word));
    const bool is_found_anyway =
        host_.same_file(lookup.file, lookup.own_file) &&
        (lookup.has_projects_copy() ||
         (lookup.claim == Claim::kDefaultPath && is_system_prefix(lookup.copy->prefix)));
    Strings words = {mention.is_bare ? mention.word : behind_view(project_, mention.word)};
    if (!lookup.file.empty() &&
        (mention.is_bare ? !is_found_anyway && host_.is_file(lookup.file) : is_outdated))
      words = {lookup.file};
    append(words, needs_of(lookup));
    return words;
  }

  void replace_outdated_libraries(const Target& imported) const {
    for (const auto& mention : mentions_of(imported)) {
      const Lookup& lookup = project_.lookups()[mention.lookup];
      if (!mention.is_bare && !lookup.file.empty() && mention.word != lookup.file &&
          has(lookup.earlier_values, mention.word))
        project_.reply().call("replace_library", {imported.name, mention.word, lookup.file});
    }
  }

  // What an imported target, which we may be unable to change from here, should have had on its
  // link line.
  [[nodiscard]] Strings additions_for(const Target& holder) const {
    Strings words;
    for (const auto& mention : mentions_of(holder)) {
      const Strings replacement = replacement_of(mention);
      if (replacement != Strings{mention.word}) append(words, replacement);
    }
    return words;
  }

  [[nodiscard]] Strings words_for(const Target& target, const std::string& value) const {
    if (const Mention* mention = mention_of(target, value)) return replacement_of(*mention);
    Strings words = {value};
    if (const Target* other = targets_.named(value); other != nullptr && other->is_imported) {
      for (const Target* part : other->closure)
        append(words, part->is_imported ? additions_for(*part) : Strings{});
    }
    return words;
  }

  void rewrite(const Target& target, Property list) {
    Strings elements;
    for (const auto& element : target.get(list)) {
      const auto values = values_of(element);
      std::string rewritten = element;
      // In place, so that the same conditions hold for all of the words.
      for (auto value = values.rbegin(); value != values.rend(); ++value) {
        const std::string text = join(words_for(target, value->text), ";");
        if (text == value->text) continue;
        rewritten.replace(value->position, value->text.size(),
                          element == value->text ? text : in_generator_expression(text));
      }
      elements.push_back(rewritten);
    }
    targets_.set(target, list, elements);
  }

  void complete_link(const Target& target, const Linked& linked) {
    Strings options;
    Strings libraries = target.get(Property::kLinkLibraries);
    // The first libstdc++ that a program loads serves all of its libraries.
    for (const std::size_t index : linked.below) {
      const Lookup& lookup = project_.lookups()[index];
      for (const auto& runtime :
           is_ours_to_arrange(project_, lookup) ? own_runtime_of(*lookup.copy) : Strings{})
        add_once(libraries, runtime);
    }
    for (const std::size_t index : linked.lookups) {
      const Lookup& lookup = project_.lookups()[index];
      if (is_ours_to_arrange(project_, lookup))
        project_.reply().provide_files(lookup.described(), *lookup.copy);
      for (const auto& option :
           is_ours_to_arrange(project_, lookup) ? lookup.copy->link_options : Strings{}) {
        if (option != "-no-pie" || target.kind == TargetKind::kExecutable)
          add_once(options, option);
      }
    }
    // A bare name that we could not replace must at least find the same file.
    for (const Target* part : target.closure) {
      for (const auto& word : link_words(*part)) {
        const Mention* mention = mention_of(*part, word);
        if (mention == nullptr || !mention->is_bare || linked.lookups.count(mention->lookup) == 0)
          continue;
        const Strings replacement = replacement_of(*mention);
        if (replacement[0] == word) continue;
        const Lookup& lookup = project_.lookups()[mention->lookup];
        add_once(options, "-L" + View(project_, lookup.described(), *lookup.copy).lib());
        if (!part->is_imported) append(libraries, replacement);
      }
    }
    if (!options.empty())
      project_.reply().call("add_link_options", {target.name, join(options, ";")});
    targets_.set(target, Property::kLinkLibraries, libraries);
  }

  Project& project_;
  Host& host_;
  Targets& targets_;
  std::map<const Target*, std::vector<Mention>> mentions_;
};

}  // namespace

bool is_ours_to_arrange(Project& project, const Lookup& lookup) {
  if (!lookup.copy || !lookup.copy->usable() || lookup.copy->is_in_compiler) return false;
  if (lookup.result == Result::kFindPackage)
    return !is_searched_by_cmake(project.inputs(), *lookup.copy);
  return !lookup.has_projects_copy() || !project.host().same_file(lookup.file, lookup.own_file);
}

LinkedLookups arrange_links(Project& project, Targets& targets) {
  return LinkArrangement(project, targets).run();
}

}  // namespace clusterdetect
