#include "core/special/cuda_host_compiler.h"

#include "core/base/path.h"
#include "core/binary/header_macros.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

struct HostCompiler {
  std::string path;
  bool is_clang = false;
  std::uint64_t release = 0;  // 0 if it cannot be told
};

// The newest GCC and the newest Clang, from the tests in crt/host_config.h. "0" for no limit.
Fact limits_in(std::string_view header) {
  Fact limits = {"0", "0"};
  each_directive(header, [&limits](std::string_view line, std::size_t) {
    const Strings words = split(line, " \t()");
    if (words.size() < 4 || words[0] != "if" || !is_digit(words[3][0]) || words[2][0] != '>')
      return true;
    const auto newest = leading_number(words[3]).value_or(1) - (words[2] == ">=" ? 1 : 0);
    if (words[1] == "__GNUC__" && (words.size() == 4 || words[4] == "||") && limits[0] == "0")
      limits[0] = std::to_string(newest);
    if (words[1] == "__clang_major__" && limits[1] == "0") limits[1] = std::to_string(newest);
    return true;
  });
  return limits;
}

// By its real name, as in g++-12, or else by the directory of its own libraries.
HostCompiler compiler_at(Host& host, const std::string& path) {
  const std::string real = host.real_path(path);
  HostCompiler compiler = {path, contains(real, "clang") || contains(real, "/llvm"), 0};
  const std::string name = name_of(real);
  if (!compiler.is_clang && !contains(name, "gcc") && !contains(name, "g++") &&
      !contains(name, "-conda"))
    return compiler;
  compiler.release = leading_number(name.substr(name.rfind('-') + 1)).value_or(0);
  const std::string prefix = prefix_of(parent_of(real));
  for (const auto& directory :
       compiler.release != 0
           ? Strings{}
           : host.glob(prefix + (compiler.is_clang ? "/lib*/clang/[0-9]*" : "/lib*/gcc/*/[0-9]*")))
    compiler.release = std::max(compiler.release, leading_number(name_of(directory)).value_or(0));
  return compiler;
}

// Without one of these settings, nvcc takes the gcc on PATH, whatever CMake's C++ compiler is.
std::string named_host_compiler(const Inputs& inputs, const Strings& flags) {
  for (const auto& name :
       {inputs.variable("CMAKE_CUDA_HOST_COMPILER"), inputs.environment("CUDAHOSTCXX")}) {
    if (!name.empty()) return name;
  }
  for (const char* flag : {"-ccbin=", "-ccbin", "--compiler-bindir="}) {
    for (const auto& name : flag_values(flags, flag)) return name;
  }
  if (!inputs.environment("NVCC_CCBIN").empty()) return inputs.environment("NVCC_CCBIN");
  const Strings exported = shell_words(inputs.environment("CXX"));
  return exported.empty() || !inputs.variable("CMAKE_BINARY_DIR").empty() ? "gcc" : exported[0];
}

std::string advice_for_gcc(Finder& finder, const Install& toolkit, std::uint64_t newest) {
  const Inputs& inputs = finder.inputs();
  const auto select = [](const std::string& compiler) {
    return "export CUDAHOSTCXX=" + compiler + " NVCC_CCBIN=" + compiler;
  };
  for (auto release = newest; release > 4; --release) {
    for (const auto& name :
         {"g++-" + std::to_string(release),
          "/opt/rh/gcc-toolset-" + std::to_string(release) + "/root/usr/bin/g++"}) {
      if (const std::string path = inputs.program(name); !path.empty()) return select(path);
    }
  }
  const std::string release = std::to_string(newest);
  if (is_conda_environment(finder.host(), toolkit.prefix) ||
      !inputs.environment("CONDA_PREFIX").empty())
    return "conda install -c conda-forge gxx=" + release;
  return "install gcc " + release + " or older, and " + select("g++-" + release) +
         ", or use a newer toolkit";
}

}  // namespace

Strings host_compiler_input_names() {
  return {"CMAKE_CUDA_HOST_COMPILER", "CMAKE_CUDA_FLAGS"};
}

void check_host_compiler(Finder& finder, Install& toolkit) {
  Host& host = finder.host();
  const Inputs& inputs = finder.inputs();
  Strings flags = shell_words(inputs.variable("CMAKE_CUDA_FLAGS"));
  for (const char* name : {"CUDAFLAGS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    append(flags, shell_words(inputs.environment(name)));
  if (has(flags, "-allow-unsupported-compiler") || has(flags, "--allow-unsupported-compiler"))
    return;
  const std::string named = named_host_compiler(inputs, flags);
  const std::string path = inputs.program(
      contains(named, "/") && host.is_directory(inputs.path(named)) ? named + "/gcc" : named);
  if (path.empty()) return;
  const std::string header = toolkit.include_dir + "/crt/host_config.h";
  const Fact& limits = host.ask("host compilers in " + header, [&header](const Machine& machine) {
    return limits_in(machine.open(header).read(0, Host::kTextLimit));
  });
  if (limits.size() < 2) return;
  const HostCompiler compiler = compiler_at(host, path);
  const auto newest = leading_number(limits[compiler.is_clang ? 1 : 0]).value_or(0);
  if (newest == 0 || compiler.release <= newest) return;
  const std::string family = compiler.is_clang ? "clang " : "gcc ";
  toolkit.refuse(Reason::kWrongCompiler,
                 "CUDA " + toolkit.version + " in " + toolkit.prefix + " accepts " + family +
                     std::to_string(newest) + " at most, and its host compiler " + path + " is " +
                     family + std::to_string(compiler.release),
                 advice_for_gcc(finder, toolkit, leading_number(limits[0]).value_or(0)));
}

}  // namespace clusterdetect
