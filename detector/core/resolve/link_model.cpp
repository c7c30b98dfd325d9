// The loader's search decides which copy of each need a program gets. ld searches otherwise, so it
// is told of each copy that it would miss, and the two then differ only in the C and C++ runtime:
// ld takes the toolchain's, and the loader this machine's. Symbols are resolved against both.
#include "core/resolve/link_model.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/binary/well_known.h"
#include "core/resolve/link_faults.h"
#include "core/resolve/needs.h"
#include "core/resolve/run_path.h"
#include "core/resolve/soundness.h"

namespace clusterdetect {
namespace {

class LinkModel {
 public:
  LinkModel(Finder& finder, Loader& loader, const Strings& wanted, Install& install)
      : finder_(finder),
        host_(finder.host()),
        toolchain_(finder.toolchain()),
        flags_(toolchain_.link_flags),
        loader_(loader),
        wanted_(wanted),
        install_(install),
        is_foreign_(runs_elsewhere(finder, install)) {}

  // Also looks in `more_dirs` for a need that the loader does not find.
  void check(const Strings& more_dirs = {}) {
    more_dirs_ = more_dirs;
    read_link_line();
    find_needs();
    if (install_.usable()) check_linking();
    if (install_.usable()) check_loading();
    if (!install_.usable()) return;
    for (const auto& need : closure_) {
      if (would_escape_ld(need)) name_for_ld(need.path);
    }
    if (!is_foreign_) put_run_path_first(finder_, named_, install_);
  }

  [[nodiscard]] bool follows_environment() const {
    return std::any_of(closure_.begin(), closure_.end(), std::mem_fn(&Loaded::is_from_environment));
  }

 private:
  // An archive's references are always ld's to resolve. A conda sysroot is only the oldest system
  // that a program is meant for, but another one is the target.
  [[nodiscard]] bool ld_checks_shared_libraries() const {
    return !flags_.allows_undefined || (is_foreign_ && !toolchain_.has_conda_sysroot());
  }

  void read_link_line() {
    Strings words = {install_.binary};
    append(words, install_.link_libraries);
    for (const auto& word : words) {
      const Strings files =
          contains(word, "/") ? files_behind(finder_, word) : finder_.runtime().linked_by(word);
      for (const auto& file : files) {
        const Binary& binary = loader_.binary(file);
        if (!contains(word, "/") || is_toolchain_library(binary.soname)) {
          runtime_.push_back(file);
        } else if (binary.kind == BinaryKind::kArchive || binary.kind == BinaryKind::kShared) {
          add_once(binary.kind == BinaryKind::kArchive ? archives_ : named_, file);
        }
      }
    }
    own_dirs_ = {parent_of(install_.binary)};
    add_once(own_dirs_, parent_of(host_.real_path(install_.binary)));
  }

  void find_needs() {
    PlannedProgram program = {named_, {}};
    if (flags_.inherits_run_path) {
      program.inherited_run_path = flags_.run_path;
      for (const auto& file : named_) add_once(program.inherited_run_path, parent_of(file));
    }
    closure_ = loader_.load(program, [this](Loaded& need) { return settle(need); });
  }

  // False for a need that is no part of the closure.
  bool settle(Loaded& need) {
    if (is_toolchain_library(need.name)) {
      runtime_needs_.push_back(need);
      return false;
    }
    if (is_driver_library(need.name)) {
      settle_driver_library(need);
      return false;
    }
    if (std::string own = own_copy_of(need); !own.empty()) link_directly(need, std::move(own));
    if (need.path.empty()) settle_missing(need);
    if (!need.path.empty() && loader_.binary(need.path).kind != BinaryKind::kShared)
      refuse_damaged_need(need, loader_.binary(need.path), install_);
    return install_.usable() && !need.path.empty();
  }

  // The copy beside the install's library, if the loader would take another install's.
  std::string own_copy_of(const Loaded& need) {
    if (need.path.empty() || need.is_from_environment() ||
        !has(own_dirs_, parent_of(need.needed_by)) ||
        is_system_prefix(prefix_of(own_dirs_.back())) ||
        (!need.is_from_system() && has(loader_.run_path_of(need.needed_by), parent_of(need.path))))
      return {};
    std::string own = loader_.first_in(own_dirs_, need.name);
    return host_.same_file(own, need.path) ? "" : own;
  }

  // As a need of the program's own, it is found through the program's run path.
  void link_directly(Loaded& need, std::string path) {
    need.path = std::move(path);
    need.route = Route::kLoadedBefore;
    named_.push_back(need.path);
    add_once(install_.link_libraries, need.path);
    if (is_foreign_ || contains(need.path, ",")) return;
    if (is_within(need.path, toolchain_.sysroot)) {
      return add_once(install_.warnings, "it will link, but not run on this machine: " +
                                             need.needed_by + " needs " + need.name);
    }
    add_once(install_.link_options,
             "-Wl,--push-state,--no-as-needed," + need.path + ",--pop-state");
  }

  void settle_missing(Loaded& need) {
    Strings directories = own_dirs_;
    append(directories, companion_dirs(finder_));
    append(directories, more_dirs_);
    if (std::string path = loader_.first_in(directories, need.name); !path.empty())
      return link_directly(need, std::move(path));
    if (!host_.can_answer([&] { host_.stat(join_path(own_dirs_[0], need.name)); })) {
      is_whole_ = false;
      return;
    }
    // The linker reads ld.so.conf itself, so a stale cache stops only the program.
    need.path = loader_.first_in(loader_.system().configured_directories(), need.name);
    if (need.path.empty()) return refuse_missing_need(need, install_);
    need.route = Route::kConfiguration;
    install_.warnings.push_back(need.needed_by + " needs " + need.name +
                                ", which will not load until ldconfig has been run");
  }

  // The node that runs the job has the driver. ld is given the toolkit's stub, as an option, so
  // that its directory stays off the run path.
  void settle_driver_library(const Loaded& need) {
    const bool is_installed =
        !need.path.empty() && need.is_from_system() && !is_foreign_ && toolchain_.sysroot.empty();
    const std::string file = is_installed ? need.path : find_driver_stub(finder_, install_, need);
    if (file.empty()) return missing_drivers_.push_back(need);
    drivers_.push_back(file);
    if (!is_installed) name_for_ld(file);
  }

  // ld uses such a file for a library's need, and does not make it a need of the program.
  void name_for_ld(const std::string& path) {
    add_once(install_.link_options,
             contains(path, ",") ? path : "-Wl,--push-state,--as-needed," + path + ",--pop-state");
  }

  // GNU ld follows neither the loader's cache nor an inherited RPATH, and takes absolute
  // directories from the sysroot. It does follow LD_LIBRARY_PATH, but ninja may run in another
  // shell.
  bool would_escape_ld(const Loaded& need) {
    if (need.route == Route::kLoadedBefore || flags_.allows_undefined) return false;
    if (need.is_from_environment()) return true;
    Loader& target = finder_.target_loader();
    Strings directories = flags_.link_path;
    for (const auto& directory : flags_.run_path)
      directories.push_back(toolchain_.sysroot + directory);
    if (!toolchain_.is_cross) {
      append(directories, target.run_path_of(need.needed_by));
      if (toolchain_.sysroot.empty() && need.is_from_system() && directories.empty()) return false;
      append(directories, target.system().configured_directories());
    }
    append(directories, default_library_directories(toolchain_.architecture, toolchain_.sysroot));
    return !host_.same_file(loader_.first_in(directories, need.name), need.path);
  }

  [[nodiscard]] Strings shared_files() const {
    Strings files;
    for (const auto& need : closure_) files.push_back(need.path);
    return files;
  }

  // The copy of a runtime library that ld takes.
  [[nodiscard]] std::string linked_runtime(const std::string& name) const {
    for (const auto& file : runtime_) {
      if (name_of(file) == name || loader_.binary(file).soname == name) return file;
    }
    return finder_.runtime().file(name);
  }

  // conda's libraries bring a newer libstdc++ along. Linking that one serves them and the program.
  bool borrow_runtime(const std::string& name,
                      const std::function<bool(const std::string&)>& helps) {
    Strings candidates = {loader_.first_in(own_dirs_, name)};
    for (const auto& need : runtime_needs_) {
      if (need.name == name && !need.is_from_system()) candidates.push_back(need.path);
    }
    for (const auto& own : candidates) {
      if (own.empty() || is_system_prefix(prefix_of(parent_of(own))) || !helps(own)) continue;
      runtime_.insert(runtime_.begin(), own);
      named_.push_back(own);
      add_once(install_.link_libraries, own);
      add_once(install_.notes,
               "it needs a newer " + name + " than the compiler's, so programs must link " + own);
      return true;
    }
    return false;
  }

  [[nodiscard]] bool lacks(const std::string& library, const std::string& version) const {
    if (library.empty()) return false;
    const Strings& defined = loader_.binary(library).versions_defined;
    return !defined.empty() && !has(defined, version);
  }

  // Calls back with each version that a file of the closure needs from a library of this kind.
  void each_version(bool (*is_of_kind)(const std::string&),
                    const std::function<void(const std::string&, const VersionNeed&)>& visit) {
    for (const auto& loaded : closure_) {
      for (const auto& need : loader_.binary(loaded.path).versions_needed) {
        if (install_.usable() && is_of_kind(need.library)) visit(loaded.path, need);
      }
    }
  }

  void check_linking() {
    const auto is_other = [](const std::string& name) { return !is_toolchain_library(name); };
    each_version(is_other, [this](const std::string& file, const VersionNeed& need) {
      for (const auto& loaded : closure_) {
        if (loaded.name == need.library && lacks(loaded.path, need.version))
          install_.refuse(missing_version(loader_, file, need, loaded.path));
      }
    });
    each_version(is_toolchain_library, [this](const std::string& file, const VersionNeed& need) {
      const bool is_glibc = !is_compiler_runtime(need.library);
      // GLIBC_ABI_DT_RELR and its kin have no symbols, and are for the loader alone.
      if (is_glibc && (!ld_checks_shared_libraries() ||
                       (!is_foreign_ && starts_with(need.version, "GLIBC_ABI_"))))
        return;
      const std::string provider = linked_runtime(need.library);
      const auto has_it = [&](const std::string& own) { return !lacks(own, need.version); };
      if (lacks(provider, need.version) && (is_glibc || !borrow_runtime(need.library, has_it)))
        install_.refuse(missing_version(loader_, file, need, provider));
    });
    if (install_.usable()) resolve_for_ld();
  }

  // Without the symbols that the link itself supplies, or that a missing driver library may.
  std::optional<std::vector<Unresolved>> unresolved(Binding binding, const SymbolScope& scope) {
    auto open = is_whole_ ? finder_.binder().unresolved(binding, scope) : std::nullopt;
    if (!open) return {};
    const auto is_no_fault = [&](const Unresolved& one) {
      if (one.is_out_of_reach()) out_of_reach_.push_back(one);
      if (one.is_out_of_reach() || is_in_every_program(one.symbol)) return true;
      const bool may_be_drivers =
          one.version.empty() &&
          std::any_of(missing_drivers_.begin(), missing_drivers_.end(), [&](const Loaded& driver) {
            return has(loader_.binary(one.importer).needed, driver.name);
          });
      if (may_be_drivers && binding == Binding::kLinker) link_without_driver();
      return may_be_drivers;
    };
    open->erase(std::remove_if(open->begin(), open->end(), is_no_fault), open->end());
    return open;
  }

  void link_without_driver() {
    add_once(install_.link_options, "-Wl,--allow-shlib-undefined");
    add_once(install_.notes, "there is no " + missing_drivers_[0].name +
                                 " and no stub for it, so programs link with "
                                 "--allow-shlib-undefined");
  }

  SymbolScope scope_for_ld() {
    SymbolScope scope = {archives_, drivers_, wanted_, {}};
    for (const auto& need : closure_) {
      if (need.route != Route::kLoadedBefore) scope.indirect.push_back(need.path);
    }
    append(ld_checks_shared_libraries() ? scope.importers : scope.providers, shared_files());
    for (const auto& option : install_.link_options) {
      if (starts_with(option, "-Wl,--undefined=")) scope.wanted.push_back(option.substr(16));
    }
    for (const auto& file : runtime_) add_once(scope.providers, file);
    for (const auto& need : runtime_needs_) {
      const std::string file = linked_runtime(need.name);
      is_whole_ = is_whole_ && !file.empty();
      add_once(scope.providers, file);
    }
    for (const auto& file : finder_.runtime().always_linked()) {
      const std::string& soname = loader_.binary(file).soname;
      add_once(scope.providers, soname.empty() ? file : linked_runtime(soname));
    }
    // Without the toolchain's libc, nothing can be said of an archive.
    is_whole_ = is_whole_ && (archives_.empty() || !finder_.runtime().file("libc.so.6").empty());
    return scope;
  }

  void resolve_for_ld() {
    auto open = unresolved(Binding::kLinker, scope_for_ld());
    const auto helps = [&](const Strings& files) {
      if (files.empty()) return false;
      SymbolScope scope = scope_for_ld();
      append(scope.providers, files);
      auto rest = unresolved(Binding::kLinker, scope);
      if (!rest || rest->size() >= open->size()) return false;
      open = std::move(rest);
      return true;
    };
    // A library may count on the program for these.
    for (const char* name : {"stdc++", "m", "pthread", "dl", "rt", "util", "atomic", "gomp"}) {
      if (!open || open->empty()) break;
      const Strings files = finder_.runtime().linked_by(name);
      if (!helps(files)) continue;
      append(runtime_, files);
      add_once(install_.link_libraries, name);
    }
    for (const auto& one : out_of_reach_) {
      if (has(archives_, one.library)) {
        add_once(install_.link_options, "-Wl,--undefined=" + one.symbol);
      } else {
        add_once(install_.link_libraries, one.library);
      }
    }
    if (open && !open->empty())
      borrow_runtime("libstdc++.so.6", [&](const std::string& own) { return helps({own}); });
    if (!open && host_.is_replay() && (is_whole_ || !host_.unanswered().empty()))
      add_once(install_.notes, "its undefined symbols could not be verified");
    if ((!open || !open->empty()) && !install_.absent_libraries.empty()) {
      refuse_absent_library(install_);
    } else if (open && !open->empty()) {
      install_.refuse(unresolved_symbols(*open, closure_, toolchain_));
    }
  }

  void check_loading() {
    if (is_foreign_ && toolchain_.is_cross) return;
    const auto running = [this](const std::string& name) {
      if (is_compiler_runtime(name)) return linked_runtime(name);
      for (const auto& need : is_foreign_ ? std::vector<Loaded>{} : runtime_needs_) {
        if (need.name == name) return need.path;
      }
      return finder_.loader().find_in_system(name).path;
    };
    bool runs_here = !is_foreign_;
    each_version(is_toolchain_library, [&](const std::string& file, const VersionNeed& need) {
      const std::string provider = running(need.library);
      if (!lacks(provider, need.version)) return;
      const Refusal refusal = missing_version(loader_, file, need, provider);
      // A newer sysroot says that the program is for another machine.
      if (lacks(linked_runtime(need.library), need.version)) return install_.refuse(refusal);
      if (install_.warnings.empty())
        install_.warnings.push_back("it will link, but not run on this machine: " + refusal.detail);
      runs_here = false;
    });
    // ld's rules are the stricter ones, so the same files need no second look.
    if (!runs_here || !install_.usable() ||
        (ld_checks_shared_libraries() && toolchain_.sysroot.empty()))
      return;
    SymbolScope scope = {shared_files(), drivers_, {}, {}};
    append(scope.providers, archives_);
    for (const auto& need : runtime_needs_) {
      if (running(need.name).empty()) return;
      add_once(scope.providers, running(need.name));
    }
    for (const auto& files : {runtime_, finder_.runtime().always_linked()}) {
      for (const auto& file : files) {
        const std::string& soname = loader_.binary(file).soname;
        if (!soname.empty()) add_once(scope.providers, running(soname));
      }
    }
    const auto open = unresolved(Binding::kLoader, scope);
    if (open && !open->empty()) install_.refuse(unresolved_symbols(*open, closure_, toolchain_));
  }

  Finder& finder_;
  Host& host_;
  const Toolchain& toolchain_;
  const LinkFlags& flags_;
  Loader& loader_;
  const Strings& wanted_;
  Install& install_;
  bool is_foreign_;
  bool is_whole_ = true;  // every file of the link is known
  Strings own_dirs_;
  Strings more_dirs_;
  // The link line.
  Strings archives_;
  Strings named_;
  Strings runtime_;
  std::vector<Unresolved> out_of_reach_;
  // What the shared libraries on it bring in.
  std::vector<Loaded> closure_;
  std::vector<Loaded> runtime_needs_;
  Strings drivers_;
  std::vector<Loaded> missing_drivers_;
};

}  // namespace

void check_link(Finder& finder, const Strings& wanted, Install& install) {
  const bool in_sysroot = runs_elsewhere(finder, install) && !finder.toolchain().sysroot.empty();
  Install undisturbed = install;
  LinkModel model(finder, in_sysroot ? finder.target_loader() : finder.loader(), wanted, install);
  model.check();
  if (install.usable() || !model.follows_environment()) return;
  // The fault may lie with this shell, and not with the install.
  const Inputs& inputs = finder.inputs();
  Loader plain(finder.host(), {finder.toolchain().architecture, "", "", ""});
  LinkModel(finder, plain, wanted, undisturbed)
      .check(inputs.paths(inputs.environment("LD_LIBRARY_PATH")));
  if (!undisturbed.usable()) return;
  undisturbed.warnings.push_back(
      "it will link, but not load with this LD_LIBRARY_PATH: " + install.refusal.detail + "; put " +
      parent_of(install.binary) + " first in LD_LIBRARY_PATH, or unset it");
  install = std::move(undisturbed);
}

}  // namespace clusterdetect
