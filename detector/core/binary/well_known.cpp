#include "core/binary/well_known.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "core/base/text.h"

namespace clusterdetect {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view name, Words starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [name](std::string_view start) { return starts_with(name, start); });
}

}  // namespace

bool is_driver_library(const std::string& soname) {
  return starts_with_any(soname, {"libcuda.so", "libnvidia-", "libascend_hal.so", "libdcmi.so"});
}

bool is_compiler_runtime(const std::string& soname) {
  return starts_with_any(soname, {"libstdc++.so", "libgcc_s.so"});
}

bool is_toolchain_library(const std::string& soname) {
  return is_compiler_runtime(soname) ||
         starts_with_any(soname, {"ld-linux", "ld64.so", "libc.so", "libm.so", "libdl.so",
                                  "librt.so", "libutil.so", "libpthread.so", "libresolv.so"});
}

bool is_in_every_program(const std::string& symbol) {
  return contains(
             " main MAIN__ _GLOBAL_OFFSET_TABLE_ _DYNAMIC .TOC. __dso_handle __ehdr_start "
             "__executable_start __bss_start __data_start data_start _edata edata _end end _etext "
             "etext __etext _init _fini _start atexit at_quick_exit pthread_atfork "
             "__pthread_atfork "
             "__stack_chk_fail_local __morestack ",
             " " + symbol + " ") ||
         starts_with_any(symbol,
                         {"__start_", "__stop_", "__init_array_", "__fini_array_", "__cpu_",
                          "__aarch64_", "__gcov_", "__asan_", "__tsan_", "__ubsan_", "__sanitizer_",
                          "__cudaRegisterLinkedBinary", "__llvm_", "_savegpr", "_restgpr"});
}

bool is_toolchain_symbol(const std::string& symbol) {
  return starts_with_any(
      symbol, {"_ZSt", "_ZNSt", "_ZNKSt", "_ZTVNSt", "_ZTVSt", "_ZTTNSt", "_Zn", "_Zd", "_ZTINSt",
               "_ZTISt", "_ZTVN10__cxxabi", "__cxa_", "__gxx_", "_Unwind_", "__isoc", "__libc_"});
}

std::string demangled(const std::string& symbol) {
  if (!starts_with(symbol, "_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : symbol;
}

}  // namespace clusterdetect
