#include <array>

#include "core/base/path.h"
#include "core/binary/gzip.h"
#include "core/binary/header_macros.h"
#include "core/resolve/locate.h"
#include "core/resolve/pins.h"
#include "core/resolve/soundness.h"
#include "core/search/pkg_config.h"
#include "core/special/mpi_wrapper.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

// Derivatives define MPICH's macro too, so they come first.
constexpr std::array<std::pair<const char*, const char*>, 5> kMpichFamily = {{
    {"I_MPI_VERSION", "Intel MPI"},
    {"CRAY_MPICH_VERSION", "Cray MPICH"},
    {"MVAPICH_VERSION", "MVAPICH"},
    {"MVAPICH2_VERSION", "MVAPICH2"},
    {"MPICH_VERSION", "MPICH"},
}};

std::string exported_mpi_version(Host& host, const std::string& library) {
  for (const char* variable : {"ompi_version_string", "MPII_Version_string"}) {
    std::string version = leading_version(string_variable(host, library, variable));
    if (!version.empty()) return version;
  }
  return {};
}

// Intel MPI exports the version of the MPICH that it derives from, and newer MPICHs export none.
std::string mpi_library_version(Host& host, const std::string& library) {
  if (holds_string(host, library, "Intel(R) MPI Library")) {
    for (const auto& rest : strings_after(host, library, "202")) {
      if (rest == leading_version(rest) && rest.find('.') == 1) return "202" + rest;
    }
    return {};
  }
  std::string version = exported_mpi_version(host, library);
  for (const char* name : {"mpich", "mvapich"}) {
    if (version.empty())
      version =
          leading_version(read_pkg_config(host, parent_of(library) + "/pkgconfig", name).version);
  }
  return version;
}

// gfortran reads only modules of its own format, except that 15 also reads that of 8 to 14.
void check_fortran_module(Finder& finder, Install& install) {
  const Inputs& inputs = finder.inputs();
  const auto release = leading_number(inputs.variable("CMAKE_Fortran_COMPILER_VERSION"));
  if (!release || inputs.variable("CMAKE_Fortran_COMPILER_ID") != "GNU") return;
  for (const auto& directory : {install.include_dir, parent_of(install.library)}) {
    const std::string module = join_path(directory, "mpi.mod");
    if (!finder.host().is_file(module)) continue;
    const Fact& start = finder.host().ask("module " + module, [&](const Machine& machine) {
      return Fact{gunzip_start(machine.open(module).read(0, 4096), 32)};
    });
    const Strings parts = split(join(start, ""), "'");
    if (parts.size() < 2 || parts[0] != "GFORTRAN module version") return;
    const Strings readable =
        *release >= 15 ? Strings{"15", "16"} : Strings{*release >= 8 ? "15" : "14"};
    if (has(readable, parts[1])) return;
    return install.warnings.push_back(
        "gfortran " + std::to_string(*release) + " cannot read " + module + ", which has format " +
        parts[1] + ", so `use mpi` will not compile; set FC to the gfortran that built this MPI" +
        (is_conda_environment(finder.host(), install.prefix)
             ? " (conda install -c conda-forge gfortran)"
             : ""));
  }
}

void read_mpi_header(Host& host, Install& install) {
  const Strings open_mpi = {"OMPI_MAJOR_VERSION", "OMPI_MINOR_VERSION", "OMPI_RELEASE_VERSION"};
  Strings names = open_mpi;
  names.emplace_back("OPEN_MPI");
  for (const auto& member : kMpichFamily) names.emplace_back(member.first);
  const Variables macros = read_macros(host, join_path(install.include_dir, "mpi.h"), names);
  install.version = version_from_macros(macros, open_mpi);
  if (macros.count("OPEN_MPI") != 0 || !install.version.empty()) install.vendor = "Open MPI";
  for (const auto& [macro, vendor] : kMpichFamily) {
    if (!install.vendor.empty() || macros.count(macro) == 0) continue;
    install.vendor = vendor;
    install.version = leading_version(macros.at(macro));
  }
}

std::string cuda_support(Host& host, Install& install) {
  if (install.vendor != "Open MPI") {
    const std::string options = string_variable(host, install.binary, "MPII_Version_configure");
    if (contains(options, "--without-cuda") || contains(options, "--with-cuda=no"))
      return "not built";
    return contains(options, "--with-cuda") || contains(options, "--enable-cuda") ? "built"
                                                                                  : "unknown";
  }
  constexpr const char* kMacro = "MPIX_CUDA_AWARE_SUPPORT";
  std::string built;
  for (const char* header :
       {"openmpi/mpiext/mpiext_cuda_c.h", "openmpi/ompi/mpiext/cuda/c/mpiext_cuda_c.h"}) {
    if (built.empty())
      built = read_macros(host, join_path(install.include_dir, header), {kMacro})[kMacro];
  }
  if (built != "1") return built.empty() ? "unknown" : "not built";
  const std::string settings = join_path(install.prefix, "etc/openmpi-mca-params.conf");
  for (const auto& line : split(host.read_text(settings).value_or(""), "\n")) {
    if (split(line, "= ") == Strings{"opal_cuda_support", "0"}) {
      install.notes.push_back("CUDA support is built, but " + settings + " turns it off");
    }
  }
  return "built";
}

void inspect_mpi(Finder& finder, const Package& package, Install& install) {
  Host& host = finder.host();
  read_mpi_header(host, install);
  const bool library_is_open_mpi =
      defines_symbol(host, install.binary, "ompi_mpi_comm_world") == Answer::kYes;
  const std::string names =
      finder.loader().binary(install.binary).soname + " " + name_of(install.binary);
  const bool library_is_mpich =
      !library_is_open_mpi && (contains(names, ".so.12 ") || contains(names, "libmpich"));
  if (install.vendor == "Open MPI" ? library_is_mpich
                                   : library_is_open_mpi && !install.vendor.empty()) {
    return install.refuse(Reason::kVersionMismatch,
                          join_path(install.include_dir, "mpi.h") + " is " + install.vendor +
                              "'s, but " + install.library + " is " +
                              (library_is_mpich ? "MPICH's" : "Open MPI's"));
  }
  // MVAPICH 4 has no macro of its own.
  if (install.vendor == "MPICH" && !is_system_prefix(install.prefix) &&
      holds_string(host, install.binary, "MVAPICH Version:")) {
    install.vendor = "MVAPICH";
  }
  if (const std::string of_library = exported_mpi_version(host, install.binary);
      !of_library.empty() && (install.vendor == "Open MPI" || install.vendor == "MPICH")) {
    agree_on_version(package, install, std::string(install.version), of_library);
  }
  check_fortran_module(finder, install);
  install.details["cuda_support"] = cuda_support(host, install);
  if (install.details["cuda_support"] == "built") install.features.emplace_back("cuda");
}

// On a Cray, the compilers cc and CC bring MPI themselves.
std::vector<Install> locate_in_cray_compiler(Finder& finder, const Place& place,
                                             const std::string& compiler) {
  const Inputs& inputs = finder.inputs();
  Install install = install_at(place);
  install.origin = "CRAYPE_VERSION";
  install.ends_search = true;
  install.prefix = inputs.path(inputs.environment("CRAY_MPICH_DIR"));
  if (install.prefix.empty()) install.prefix = prefix_of(parent_of(inputs.program("CC")));
  const std::string drivers = parent_of(compiler);
  const bool is_driver = (name_of(compiler) == "CC" || name_of(compiler) == "cc") &&
                         !is_system_prefix(prefix_of(drivers));
  if (!is_driver) {
    install.refuse(Reason::kWrongCompiler,
                   "on a Cray the compilers cc and CC bring MPI, and this build uses " +
                       (compiler.empty() ? "another" : compiler),
                   "configure a fresh build directory with CC=cc CXX=CC");
    return {install};
  }
  install.is_in_compiler = true;
  install.vendor = "Cray MPICH";
  install.version = leading_version(inputs.environment("CRAY_MPICH_VERSION"));
  install.details["cuda_support"] = "unknown";
  install.programs = {{Role::kCWrapper, join_path(drivers, "cc")},
                      {Role::kCxxWrapper, join_path(drivers, "CC")},
                      {Role::kLauncher, inputs.program("srun")}};
  install.notes.emplace_back("it is built into the compiler, so no flags are added");
  return {install};
}

// The compilers bring MPI only while the module cray-mpich is loaded.
bool is_cray(const Inputs& inputs) {
  return !inputs.environment("CRAYPE_VERSION").empty() &&
         !(inputs.environment("CRAY_MPICH_DIR") + inputs.environment("CRAY_MPICH_VERSION")).empty();
}

std::vector<Install> locate_mpi(Finder& finder, const Package& package, const Place& place) {
  Host& host = finder.host();
  const std::string suffix = finder.inputs().variable("MPI_EXECUTABLE_SUFFIX");
  if (place.tier > Tier::kHint && suffix.empty() && is_cray(finder.inputs())) {
    return locate_in_cray_compiler(finder, place, finder.toolchain().compiler);
  }
  const std::string directory =
      place.program_dir.empty() ? join_path(place.prefix, "bin") : place.program_dir;
  Strings wrappers;
  add_once(wrappers, place.file.empty() ? "" : c_wrapper_of(finder.inputs(), place.file));
  if (wrappers.empty() && !finder.search().root_path_filter().ignores_directory(directory))
    wrappers = c_wrappers_in(host, directory, suffix);
  // PATH chooses Debian's default MPI. Its other one has its turn with the system's prefixes.
  if (place.tier == Tier::kModule && wrappers.size() > 1) wrappers.resize(1);
  std::vector<Install> installs;
  for (const auto& wrapper : wrappers) {
    for (auto& install : locate_by_wrapper(finder, package, place, wrapper))
      installs.push_back(std::move(install));
  }
  // A directory on PATH counts only if it has a wrapper, and so does any place once a suffix is
  // set.
  if (!installs.empty() || !suffix.empty() ||
      (place.tier >= Tier::kPrefixPath && place.tier <= Tier::kModule &&
       !place.program_dir.empty()))
    return installs;
  installs = locate_in_place(finder, package, place);
  for (auto& install : installs) {
    if (!install.usable()) continue;
    seed_find_mpi(finder, install);
    if (host.is_program(join_path(directory, "mpiexec")))
      install.programs[Role::kLauncher] = join_path(directory, "mpiexec");
  }
  return installs;
}

// Any of an MPI's programs selects it. A launcher that belongs to none, such as srun, selects
// nothing.
std::vector<Install> locate_pinned_mpi(Finder& finder, const Package& package, Pins& pins) {
  const Inputs& inputs = finder.inputs();
  Host& host = finder.host();
  std::vector<Install> installs;
  // FindMPI's old name for both wrappers. Red Hat's modules export it with another meaning.
  if (const auto old = inputs.given("MPI_COMPILER");
      old && !old->from_environment && pins.all.empty() && !has(pins.ignored, old->name)) {
    pins.all.push_back(
        {*old,
         starts_with(name_of(old->value), "mpicc") ? Role::kCWrapper : Role::kCxxWrapper,
         {},
         {}});
  }
  for (const auto& pin : pins.all) {
    std::string program = inputs.program(pin.given.value);
    const std::string path = inputs.path(pin.given.value);
    Place place;
    place.prefix = parent_of(path);
    place.origin = pin.given.name;
    place.tier = Tier::kPin;
    std::string wrapper = c_wrapper_of(inputs, program);
    if (contains(pin.given.value, "/") && host.is_directory(path)) {
      const Strings inside =
          c_wrappers_in(host, name_of(path) == "bin" ? path : join_path(path, "bin"),
                        inputs.variable("MPI_EXECUTABLE_SUFFIX"));
      wrapper = inside.empty() ? "" : inside[0];
    } else if (wrapper.empty() && pin.role != Role::kLauncher) {
      wrapper = program;
    }
    if (wrapper.empty() && !program.empty()) continue;
    auto found = wrapper.empty() ? std::vector<Install>{}
                 : is_cray(inputs) && lower(name_of(wrapper)) == "cc"
                     ? locate_in_cray_compiler(finder, place, wrapper)
                     : locate_by_wrapper(finder, package, place, wrapper);
    if (found.empty()) {
      found = {install_at(place)};
      found[0].refuse(Reason::kNotFound, wrapper.empty()
                                             ? "there is no such program"
                                             : "no mpi.h and MPI library belong to " + wrapper);
    }
    if (installs.empty() || (!pin.given.from_environment && !found[0].usable() &&
                             found[0].refusal.reason != Reason::kOpaqueWrapper)) {
      installs = std::move(found);
      pins.used = {pin.given.name};
    } else if (pin.given.from_environment != pins.all[0].given.from_environment) {
      continue;
    } else if (!installs[0].is_in_compiler && installs[0].usable() && found[0].usable() &&
               !host.same_file(found[0].library, installs[0].library)) {
      if (pin.role == Role::kLauncher) {
        installs[0].warnings.push_back(pin.given.describe() + " belongs to another MPI than " +
                                       pins.used[0] + "; use " +
                                       installs[0].programs[Role::kLauncher]);
        continue;
      }
      pins.used.push_back(pin.given.name);
      installs[0].refuse(Reason::kConflictingPins, "they belong to different MPIs");
      installs.resize(1);
    }
    for (auto& install : installs) {
      if (!program.empty()) install.programs[pin.role] = program;
    }
  }
  return installs;
}

}  // namespace

void apply_mpi_strategy(Package& package) {
  package.derived_entries =
      "^MPI_((C|CXX|Fortran)_(.*_DIRS?|LIB_NAMES|COMPILE_.*|LINK_FLAGS)|.*_LIBRARY)$";
  package.manual_settings = split(
      "MPI_SKIP_COMPILER_WRAPPER MPI_GUESS_LIBRARY_NAME MPI_LIBRARY MPI_INCLUDE_PATH "
      "MPI_mpi_LIBRARY "
      "MPI_C_LIB_NAMES MPI_C_LIBRARIES MPI_C_HEADER_DIR MPI_C_INCLUDE_PATH "
      "MPI_CXX_LIB_NAMES MPI_CXX_LIBRARIES MPI_CXX_HEADER_DIR MPI_CXX_INCLUDE_PATH",
      " ");
  package.mentions_rivals = package.has_stock_module = true;
  package.library_version = mpi_library_version;
  package.inspect = inspect_mpi;
  package.locate = locate_mpi;
  package.locate_pinned = locate_pinned_mpi;
  package.selectors = {"MPI_EXECUTABLE_SUFFIX"};
  package.more_inputs = {"CMAKE_Fortran_COMPILER",
                         "CMAKE_Fortran_COMPILER_ID",
                         "CMAKE_Fortran_COMPILER_VERSION",
                         "CRAYPE_VERSION",
                         "CRAY_MPICH_DIR",
                         "CRAY_MPICH_VERSION",
                         "OPAL_PREFIX",
                         "MPI_EXECUTABLE_SUFFIX",
                         "MPI_COMPILER"};
  package.search_hints.compiler_name_start = "mpi";
  package.search_hints.path_comes_first = true;
}

}  // namespace clusterdetect
