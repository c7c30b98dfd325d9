#include "core/host/heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

namespace clusterdetect {

void prepare_heap() {
#ifdef __GLIBC__
  constexpr std::uintptr_t kHugePage = 2U << 20U;
  constexpr int kRoom = 32 << 20;
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, kRoom);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kRoom);
  ::mallopt(M_TOP_PAD, kRoom);
  // The first block extends the heap, and the second fills it up to where a huge page can start.
  // Neither is ever touched.
  constexpr std::size_t kFirst = 256U << 10U;
  static char* const first = static_cast<char*>(std::malloc(kFirst));
  if (first == nullptr) return;
  const std::size_t gap = kHugePage - reinterpret_cast<std::uintptr_t>(first + kFirst) % kHugePage;
  ::madvise(first + kFirst + gap, kRoom - 2 * kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] static void* const volatile second = std::malloc(gap);
#endif
}

}  // namespace clusterdetect
