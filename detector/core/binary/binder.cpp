#include "core/binary/binder.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/binary/archive.h"

namespace clusterdetect {
namespace {

constexpr std::size_t kFieldsOfUnresolved = 5, kMostUnresolved = 10000;

void each_undefined_symbol(const Elf& object, const std::function<void(std::string_view)>& visit) {
  constexpr std::uint64_t kSymbolTable = 2, kGlobal = 1;
  const bool is_wide = object.is_64_bit();
  const std::uint64_t size = is_wide ? 24 : 16;
  const auto sections = object.sections();
  for (const auto& section : sections) {
    if (section.type != kSymbolTable || section.link >= sections.size()) continue;
    const std::string symbols = object.read(section.extent);
    const std::string names = object.read(sections[section.link].extent);
    for (std::uint64_t at = section.info * size; at + size <= symbols.size(); at += size) {
      if (object.number(symbols, at + (is_wide ? 6 : 14), 2) == 0 &&
          object.number(symbols, at + (is_wide ? 4 : 12), 1) >> 4U == kGlobal)
        visit(string_at(names, object.number(symbols, at, 4)));
    }
  }
}

bool is_wanted(const Strings& patterns, std::string_view name, bool is_in_first_archive) {
  return std::any_of(patterns.begin(), patterns.end(), [&](std::string_view pattern) {
    return ends_with(pattern, "*")
               ? is_in_first_archive && starts_with(name, pattern.substr(0, pattern.size() - 1))
               : name == pattern;
  });
}

}  // namespace

// One pass over one scope. A symbol counts as resolved if any file of the scope defines it, so the
// order of the search matters only for speed.
class Binder::Resolution {
 public:
  Resolution(Binder& binder, const Machine& machine, Binding binding, const SymbolScope& scope)
      : binder_(binder), machine_(machine), binding_(binding), scope_(scope) {}

  Fact run() {
    for (const auto& path : scope_.importers) add(path, true);
    for (const auto& path : scope_.providers) add(path, false);
    for (auto& library : shared_) {
      if (library.is_importer) check_shared(library);
    }
    while (!waiting_.empty()) {
      const Member member = waiting_.begin()->second;
      waiting_.erase(waiting_.begin());
      check_member(member);
    }
    return fact_;
  }

 private:
  struct Shared {
    std::string path;
    std::string_view soname;
    bool is_importer = false;
    const SymbolTable* table = nullptr;
  };
  struct Static {
    Static(const Machine& machine, const std::string& name, bool imports)
        : path(name), is_importer(imports), file(machine.open(name)), archive(file) {}
    std::string path;
    bool is_importer;
    File file;
    Archive archive;
    std::size_t position = 0;
    std::set<std::uint64_t> drawn_in;
  };
  struct Member {
    Static* library;
    std::uint64_t offset;
  };

  void add(const std::string& path, bool is_importer) {
    const Binary& binary = binder_.loader_.binary(path);
    if (binary.kind != BinaryKind::kArchive)
      return shared_.push_back({path, binary.soname, is_importer, nullptr});
    Static& library = *static_.emplace_back(std::make_unique<Static>(machine_, path, is_importer));
    library.position = static_.size();
    library.archive.each_symbol([&](std::string_view name, std::uint64_t offset) {
      const Member member = {&library, offset};
      name = name.substr(0, name.find("@@"));
      if (members_.emplace(name, member).second &&
          is_wanted(scope_.wanted, name, library.position == 1))
        draw_in(member);
    });
  }

  void draw_in(const Member& member) {
    if (member.library->is_importer && member.library->drawn_in.insert(member.offset).second)
      waiting_.emplace(member.library->position, member);
  }

  const SymbolTable& table_of(Shared& library) {
    if (library.table != nullptr) return *library.table;
    auto& table = binder_.tables_[library.path];
    if (!table) {
      File file = machine_.open(library.path);
      const Elf elf(file, {0, file.size()});
      table = std::make_unique<const SymbolTable>(DynamicElf(elf));
    }
    return *(library.table = table.get());
  }

  bool resolves(const Reference& reference, const Shared& asker) {
    if (const auto member = members_.find(reference.name); member != members_.end()) {
      draw_in(member->second);
      return true;
    }
    const std::uint32_t hash = gnu_hash_of(reference.name);
    const auto defines_it = [&](Shared& library) {
      return (&library != &asker || !reference.is_defined) &&
             table_of(library).defines(reference, hash, binding_);
    };
    for (auto& library : shared_) {
      if (reference.library.empty()) break;
      if (library.soname == reference.library && defines_it(library)) return true;
    }
    if (last_provider_ != nullptr && defines_it(*last_provider_)) return true;
    const auto provider = std::find_if(shared_.begin(), shared_.end(), defines_it);
    if (provider != shared_.end()) last_provider_ = &*provider;
    return provider != shared_.end();
  }

  void report(const std::string& importer, const std::string& member, const Reference& reference) {
    if (fact_.size() > kFieldsOfUnresolved * kMostUnresolved) return;
    append(fact_, {importer, member, std::string(reference.name), std::string(reference.version),
                   std::string(reference.library)});
  }

  void check_shared(Shared& library) {
    std::vector<Reference> open;
    table_of(library).each_reference([&](const Reference& reference) {
      if (!resolves(reference, library)) open.push_back(reference);
    });
    if (open.empty()) return;
    // The loader looks up only what a relocation names.
    File file = machine_.open(library.path);
    const Elf elf(file, {0, file.size()});
    const DynamicElf::Relocated relocated = DynamicElf(elf).relocated_symbols();
    for (const auto& reference : open) {
      if (reference.is_defined
              ? relocated.copied.count(reference.index) > 0
              : binding_ != Binding::kLoader || relocated.all.count(reference.index) > 0)
        report(library.path, "", reference);
    }
  }

  void check_member(const Member& member) {
    const Archive& archive = member.library->archive;
    const auto object = archive.object_at(member.offset);
    if (!object) return;
    each_undefined_symbol(*object, [&](std::string_view name) {
      // The linker's own. Looking for it would read every library of the scope.
      if (name == "_GLOBAL_OFFSET_TABLE_") return;
      const Reference reference = {name.substr(0, name.find('@')), {}, {}};
      const std::optional<std::string> obstacle = obstacle_to(reference, *member.library);
      if (obstacle && reported_.emplace(name).second) {
        report(member.library->path, archive.name_at(member.offset),
               {reference.name, {}, *obstacle});
      }
    });
  }

  // Nothing if ld resolves an archive's reference. Otherwise the file that has the symbol out of
  // ld's reach, or no file.
  std::optional<std::string> obstacle_to(const Reference& reference, const Static& asker) {
    if (const auto found = members_.find(reference.name); found != members_.end()) {
      const Static& provider = *found->second.library;
      const bool is_passed = provider.is_importer && provider.position < asker.position &&
                             provider.drawn_in.count(found->second.offset) == 0;
      draw_in(found->second);
      return is_passed ? std::optional(provider.path) : std::nullopt;
    }
    const std::uint32_t hash = gnu_hash_of(reference.name);
    std::string indirect;
    for (auto& library : shared_) {
      if (!table_of(library).defines(reference, hash, Binding::kObject)) continue;
      if (!has(scope_.indirect, library.path)) return {};
      indirect = library.path;
    }
    return indirect;
  }

  Binder& binder_;
  const Machine& machine_;
  Binding binding_;
  const SymbolScope& scope_;
  std::vector<Shared> shared_;
  std::vector<std::unique_ptr<Static>> static_;
  std::unordered_map<std::string_view, Member> members_;  // by the symbols that they define
  std::multimap<std::size_t, Member> waiting_;  // in the order in which ld reads the archives
  std::unordered_set<std::string> reported_;
  Shared* last_provider_ = nullptr;
  Fact fact_ = {"checked"};
};

std::optional<std::vector<Unresolved>> Binder::unresolved(Binding binding,
                                                          const SymbolScope& scope) {
  if (scope.importers.empty()) return std::vector<Unresolved>{};
  // No question is put to the host from inside another.
  for (const auto* paths : {&scope.importers, &scope.providers}) {
    for (const auto& path : *paths) loader_.binary(path);
  }
  const std::string files = join(scope.importers, "\n") + "\n\n" + join(scope.providers, "\n") +
                            join(scope.wanted, " ") + join(scope.indirect, "\n");
  const std::string question = std::string("unresolved for ") +
                               (binding == Binding::kLoader ? "the loader" : "ld") + " in " +
                               scope.importers[0] + " among " + short_hash(files);
  const Fact& fact = host_.ask(question, [&](const Machine& machine) {
    try {
      return Resolution(*this, machine, binding, scope).run();
    } catch (const Damage&) {
      return Fact{};
    }
  });
  if (fact.empty()) return {};
  std::vector<Unresolved> found;
  for (std::size_t at = 1; at + kFieldsOfUnresolved <= fact.size(); at += kFieldsOfUnresolved)
    found.push_back({fact[at], fact[at + 1], fact[at + 2], fact[at + 3], fact[at + 4]});
  return found;
}

}  // namespace clusterdetect
