#include "core/special/mpi_wrapper.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/resolve/locate.h"
#include "core/resolve/needs.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

Strings program_names(Role role) {
  if (role == Role::kCWrapper) return {"mpicc", "mpiicx", "mpiicc"};
  if (role == Role::kCxxWrapper) return {"mpicxx", "mpic++", "mpiCC", "mpiicpx", "mpiicpc"};
  if (role == Role::kFortranWrapper) return {"mpifort", "mpif90", "mpiifx", "mpiifort"};
  return {"mpiexec", "mpirun"};
}

// An ending tells MPIs in one directory apart (mpicc.mpich), or an MPI's two ABIs (mpicc_abi).
std::string ending_of(const std::string& program) {
  const std::string name = name_of(program);
  const std::string ending = name.substr(std::min(name.find_first_of("._-"), name.size()));
  return ending == ".hydra" ? ".mpich" : ending;
}

std::string sibling(Host& host, const std::string& program, Role role, const std::string& ending) {
  for (const auto& name : program_names(role)) {
    std::string path = join_path(parent_of(program), name + ending);
    if (host.is_program(path)) return path;
  }
  return {};
}

// The last name along a program's links that is still an MPI's own. Open MPI's wrapper dispatches
// on its name, so the links cannot simply be resolved.
std::string own_name_of(const Inputs& inputs, const std::string& program) {
  std::string own = program;
  std::string path = program;
  for (int links = 0; links < 16; ++links) {
    const auto target = inputs.host().read_link(path);
    if (!target) break;
    path = inputs.path(starts_with(*target, "/") ? *target : join_path(parent_of(path), *target));
    if (starts_with(name_of(path), "mpi") && name_of(parent_of(path)) != "alternatives") own = path;
  }
  return own;
}

// What a wrapper passes to its compiler.
struct WrapperFlags {
  Strings include_dirs;
  Strings library_dirs;
  std::string file;  // that these were read from
  std::string compiler;
  std::string other_wrapper;  // that a site's script hands over to
  bool links_mpich = false;
  bool answers_queries = true;
};

// MPICH's scripts and Open MPI's data files are both, for our purpose, name=value lines.
Fact wrapper_fact(std::string_view text) {
  Variables variables;
  Fact words;
  for (const auto& line : split(text, "\n")) {
    if (line[0] == '#') continue;
    const auto equals = line.find('=');
    const std::string name = line.substr(0, equals);
    const bool is_setting =
        equals != std::string::npos && name.find_first_of(" \t") == std::string::npos;
    if (!is_setting && !contains(line, " -I") && !contains(line, " -L") && !contains(line, " -l") &&
        !contains(line, "-conda") && !contains(line, "/mpicc"))
      continue;
    const Strings values =
        shell_words(expand_variables(is_setting ? line.substr(equals + 1) : line, variables, "$"));
    if (is_setting && !values.empty() && variables.size() < 256) variables.emplace(name, values[0]);
    for (const auto& word : values) {
      const bool names_directory = starts_with(word, "-I/") || starts_with(word, "-L/");
      const bool names_wrapper = starts_with(word, "/") && starts_with(name_of(word), "mpicc");
      if ((names_directory || names_wrapper || word == "-lmpich") && words.size() < 64)
        add_once(words, word);
      if (contains(word, "-conda") && contains(word, "-linux-gnu-"))
        variables.emplace("compiler", word);
    }
  }
  Fact fact = {variables["compiler"].empty() ? variables["CC"] : variables["compiler"],
               contains(text, "-show") || !starts_with(text, "#!") ? "answers" : ""};
  if (starts_with(variables["includedir"], "/")) fact.push_back("-I" + variables["includedir"]);
  if (starts_with(variables["libdir"], "/")) fact.push_back("-L" + variables["libdir"]);
  append(fact, words);
  return fact;
}

WrapperFlags read_flags(Finder& finder, const std::string& file) {
  const Fact& fact = finder.host().ask("mpi-wrapper " + file, [&file](const Machine& machine) {
    return wrapper_fact(machine.open(file).read(0, Host::kTextLimit));
  });
  WrapperFlags flags;
  if (fact.size() < 2) return flags;
  flags.file = file;
  flags.compiler = contains(fact[0], "$") ? "" : fact[0];
  flags.answers_queries = !fact[1].empty();
  flags.links_mpich = has(fact, "-lmpich");
  for (std::size_t i = 2; i < fact.size(); ++i) {
    if (starts_with(fact[i], "/") && finder.host().is_program(fact[i]))
      flags.other_wrapper = tidy_path(fact[i]);
  }
  for (const auto& directory : flag_values(fact, "-I"))
    flags.include_dirs.push_back(finder.inputs().path(directory));
  for (const auto& directory : flag_values(fact, "-L"))
    flags.library_dirs.push_back(finder.inputs().path(directory));
  return flags;
}

// The names after -l, on the lines that link the MPI library itself.
Fact libraries_fact(std::string_view text) {
  Fact names;
  for (const auto& line : split(text, "\n")) {
    const Strings linked = flag_values(split(line, " \t=\"'"), "-l");
    if (line[0] == '#' || contains(line, "static") || !(has(linked, "mpi") || has(linked, "mpich")))
      continue;
    for (const auto& name : linked) {
      if (!contains(name, "$") && names.size() < 64) add_once(names, name);
    }
  }
  return names;
}

// Open MPI 6 keeps a part of its interface in a second library.
void add_wrappers_libraries(Finder& finder, const Package& package, const WrapperFlags& flags,
                            Install& install) {
  if (flags.file.empty()) return;
  const Fact& names = finder.host().ask("mpi-libraries " + flags.file, [&](const Machine& machine) {
    return libraries_fact(machine.open(flags.file).read(0, Host::kTextLimit));
  });
  for (const auto& name : names) {
    if (!has(package.libraries, name) && !is_runtime_name(name))
      link_with(finder, install, name, flags.library_dirs);
  }
}

WrapperFlags read_wrapper(Finder& finder, const std::string& wrapper, const std::string& prefix) {
  const std::string data =
      join_path(prefix, std::string("share/openmpi/mpicc") +
                            (ending_of(wrapper) == "_abi" ? "_abi" : "") + "-wrapper-data.txt");
  if (finder.loader().binary(wrapper).kind != BinaryKind::kScript) return read_flags(finder, data);
  // A site's script may only stand in front of Open MPI's own wrapper.
  const WrapperFlags flags = read_flags(finder, wrapper);
  const bool says_nothing = flags.include_dirs.empty() && flags.compiler.empty() &&
                            flags.other_wrapper.empty() && ending_of(wrapper) != ".mpich";
  return says_nothing && finder.host().is_file(data) ? read_flags(finder, data) : flags;
}

// Distributions keep each MPI's headers and libraries apart from the wrappers' prefix.
void add_distribution_dirs(Finder& finder, const std::string& flavour, Place& place) {
  const std::string& prefix = place.prefix;
  const auto at = [&](const std::string& root, const std::string& pattern) {
    return join_path(root, finder.search().for_target(pattern));
  };
  if (!flavour.empty()) {
    append(place.include_dirs, {at(prefix, flavour == "openmpi" ? "lib/{multiarch}/openmpi/include"
                                                                : "include/{multiarch}/" + flavour),
                                at(prefix, "include/" + flavour)});
    place.library_dirs.push_back(at(prefix, "lib/{multiarch}/" + flavour + "/lib"));
  }
  if (starts_with(name_of(parent_of(prefix)), "lib")) {
    place.include_dirs.push_back(
        at(parent_of(parent_of(prefix)), "include/" + name_of(prefix) + "-{arch}"));
  }
  place.library_dirs.push_back(join_path(prefix, "lib/release"));  // Intel MPI
}

// Open MPI finds its own files under the prefix that it was built for, or under OPAL_PREFIX.
bool check_opal_prefix(Finder& finder, const std::string& wrapper, Install& install) {
  Host& host = finder.host();
  if (!host.is_directory(join_path(install.prefix, "share/openmpi")) &&
      !ends_with(host.real_path(wrapper), "/opal_wrapper"))
    return true;
  if (ending_of(wrapper) == ".mpich" || finder.toolchain().is_cross) return true;
  const std::string told = finder.inputs().path(finder.inputs().environment("OPAL_PREFIX"));
  if (!told.empty()) {
    if (host.same_file(told, install.prefix)) return true;
    install.warnings.push_back("OPAL_PREFIX=" + told +
                               " belongs to another Open MPI and breaks the one in " +
                               install.prefix + "; unset OPAL_PREFIX");
    return false;
  }
  if (is_system_prefix(install.prefix)) return true;
  std::string built_for =
      read_pkg_config(host, parent_of(install.library) + "/pkgconfig", "ompi").prefix;
  const Binary& binary = finder.loader().binary(wrapper);
  Strings clues = read_wrapper(finder, wrapper, install.prefix).library_dirs;
  append(clues, split(binary.runpath + ":" + binary.rpath, ":"));
  const auto is_here = [&](const std::string& clue) {
    return contains(clue, "ORIGIN") || host.is_directory(clue);
  };
  if (built_for.empty() && !clues.empty() && std::none_of(clues.begin(), clues.end(), is_here))
    built_for = prefix_of(clues[0]);
  if (!starts_with(built_for, "/") || host.same_file(built_for, install.prefix)) return true;
  install.warnings.push_back("this Open MPI was built for " + built_for +
                             " and moved; its programs need: export OPAL_PREFIX=" + install.prefix);
  return false;
}

bool check_wrapper_compiler(Finder& finder, const WrapperFlags& flags, Install& install) {
  const Inputs& inputs = finder.inputs();
  if (flags.compiler.empty() || !contains(flags.compiler, "-") ||
      !inputs.program(flags.compiler).empty() ||
      finder.host().is_program(join_path(install.prefix, "bin/" + flags.compiler)) ||
      !inputs.environment("OMPI_CC").empty() || !inputs.environment("MPICH_CC").empty()) {
    return true;
  }
  install.notes.push_back("the library is usable, but the wrapper mpicc is broken: it calls " +
                          flags.compiler +
                          ", which is missing; install it (with conda, c-compiler and "
                          "cxx-compiler), or set OMPI_CC or MPICH_CC");
  return false;
}

}  // namespace

std::string c_wrapper_of(const Inputs& inputs, const std::string& program) {
  Host& host = inputs.host();
  if (!starts_with(name_of(program), "mpi") && name_of(program) != "orterun") return {};
  const std::string own = own_name_of(inputs, program);
  if (has(program_names(Role::kCWrapper),
          name_of(program).substr(0, name_of(program).find_first_of("._-"))))
    return program;
  const std::string wrapper = sibling(host, own, Role::kCWrapper, ending_of(own));
  return wrapper.empty() ? sibling(host, own, Role::kCWrapper, "") : wrapper;
}

Strings c_wrappers_in(Host& host, const std::string& directory, const std::string& suffix) {
  Strings wrappers;
  if (!host.is_directory(directory)) return wrappers;
  const std::string plain = join_path(directory, "mpicc" + suffix);
  if (host.is_program(plain)) wrappers.push_back(plain);
  if (!suffix.empty()) return wrappers;
  for (const char* ending : {".openmpi", ".mpich"}) {
    if (is_system_prefix(prefix_of(directory)) || ends_with(directory, "/usr/bin")) {
      if (host.is_program(plain + ending) && !host.same_file(plain, plain + ending))
        wrappers.push_back(plain + ending);
    }
  }
  return wrappers;
}

void seed_find_mpi(Finder& finder, Install& install) {
  const std::string file = name_of(install.library);
  const std::string name = file.substr(3, file.find('.') - 3);
  Variables& entries = install.more_entries;
  entries["MPI_C_HEADER_DIR"] = entries["MPI_CXX_HEADER_DIR"] = install.include_dir;
  entries["MPI_C_LIB_NAMES"] = entries["MPI_CXX_LIB_NAMES"] = name;
  entries["MPI_" + name + "_LIBRARY"] = install.library;
  for (const auto& bindings : {name + "cxx", name + "_cxx"}) {
    const std::string library = join_path(parent_of(install.library), "lib" + bindings + ".so");
    if (!finder.host().is_file(library)) continue;
    entries["MPI_CXX_LIB_NAMES"] = bindings + ";" + name;
    entries["MPI_" + bindings + "_LIBRARY"] = library;
  }
}

std::vector<Install> locate_by_wrapper(Finder& finder, const Package& package, Place place,
                                       const std::string& wrapper) {
  Host& host = finder.host();
  std::string own;
  WrapperFlags flags;
  flags.other_wrapper = wrapper;
  for (int handovers = 0;
       handovers < 4 && flags.include_dirs.empty() && !flags.other_wrapper.empty(); ++handovers) {
    own = own_name_of(finder.inputs(), flags.other_wrapper);
    place.prefix = parent_of(own) == "/bin" ? "/usr" : prefix_of(parent_of(own));
    flags = read_wrapper(finder, own, place.prefix);
  }
  // MPICH's mpicc_abi is a link to mpicc, which looks at the name that it is called by.
  const bool has_standard_abi = ending_of(wrapper) == "_abi";
  const std::string ending = has_standard_abi ? "_abi" : ending_of(own);
  // In a sysroot, a wrapper's paths are those of the target.
  const std::string& sysroot = finder.toolchain().sysroot;
  const auto located = [&](Strings directories) {
    for (auto& directory : directories) {
      if (is_within(own, sysroot) && !is_within(directory, sysroot)) directory.insert(0, sysroot);
    }
    return directories;
  };
  place.include_dirs = located(flags.include_dirs);
  place.library_dirs = located(flags.library_dirs);
  add_distribution_dirs(finder, starts_with(ending, ".") ? ending.substr(1) : "", place);
  Package named = package;
  if (has_standard_abi) {
    named.libraries = {"mpi_abi"};
    named.sonames.clear();
  } else if (ending == ".mpich" || (flags.links_mpich && is_system_prefix(place.prefix))) {
    named.libraries = {"mpich", "mpi"};  // Debian's libmpi.so may be Open MPI's
    named.sonames.clear();
  }
  const Strings include_dirs = include_dirs_in(finder, place);
  auto installs = pair_up(finder, named, place, include_dirs, place.library_dirs);
  if (installs.empty() || installs[0].library.empty()) {
    installs = pair_up(finder, named, place, include_dirs, library_dirs_in(finder, place));
  }
  if (installs.empty() && flags.include_dirs.empty() && starts_with(name_of(wrapper), "mpi")) {
    installs = {install_at(place)};
    installs[0].refuse(Reason::kOpaqueWrapper,
                       "which MPI " + wrapper + " stands for cannot be read from it",
                       "set MPI_HOME to that MPI's own prefix");
  }

  std::map<Role, std::string> programs;
  for (const Role role :
       {Role::kCWrapper, Role::kCxxWrapper, Role::kFortranWrapper, Role::kLauncher}) {
    const std::string exact =
        sibling(host, own, role, has_standard_abi && role == Role::kLauncher ? "" : ending);
    // Alternatives are chosen one by one, so /usr/bin/mpiexec may be another MPI's.
    const std::string plain = sibling(host, wrapper, role, ending_of(wrapper));
    if (!exact.empty()) programs[role] = host.same_file(plain, exact) ? plain : exact;
  }
  programs[Role::kCWrapper] = wrapper;
  if (finder.inputs().variable("CMAKE_Fortran_COMPILER").empty() &&
      !finder.options(package).for_stock_module)
    programs.erase(Role::kFortranWrapper);
  const std::string built_for = finder.loader().binary(own).architecture;
  const bool runs_here = !finder.toolchain().is_cross ||
                         (built_for != finder.toolchain().architecture && !is_within(own, sysroot));
  if (!runs_here) programs.clear();
  if (const auto& tools = finder.search().environments().build_prefix;
      !tools.empty() && programs.count(Role::kLauncher) == 0) {
    if (host.is_program(tools + "/bin/mpiexec")) programs[Role::kLauncher] = tools + "/bin/mpiexec";
  }

  for (auto& install : installs) {
    install.programs = programs;
    if (!install.usable()) continue;
    if (has_standard_abi) install.definitions = {"MPI_ABI"};
    if (!has_standard_abi) add_wrappers_libraries(finder, package, flags, install);
    const bool was_moved = !flags.include_dirs.empty() &&
                           std::none_of(flags.include_dirs.begin(), flags.include_dirs.end(),
                                        [&host](const std::string& directory) {
                                          return host.is_directory(directory);
                                        });
    const bool finds_itself = check_opal_prefix(finder, own, install);
    const bool can_compile = check_wrapper_compiler(finder, flags, install);
    install.wrappers_lack_compiler = !can_compile;
    if (!runs_here || was_moved || !finds_itself || (!can_compile && !flags.answers_queries))
      seed_find_mpi(finder, install);
    if (install.tier == Tier::kSystem && !is_system_prefix(install.prefix)) {
      const std::string module = contains(install.prefix, "/lib64/mpi/gcc/")
                                     ? "mpi-selector --set " + name_of(install.prefix) + ", or "
                                 : contains(install.prefix, "/lib64/")
                                     ? "module load mpi/" + name_of(install.prefix) +
                                           finder.search().for_target("-{arch}") + ", or "
                                     : "";
      install.notes.push_back("it is not on PATH; to run programs: " + module + "add " +
                              parent_of(wrapper) + " to PATH");
    }
  }
  return installs;
}

}  // namespace clusterdetect
