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
  // This block extends the heap, and later ones take its place.
  void* volatile block = std::malloc(256U << 10U);
  const auto start = reinterpret_cast<std::uintptr_t>(block) & ~std::uintptr_t{0xffff};
  std::free(block);
  if (start == 0) return;
  // One call maps what every run uses. Older kernels refuse it, which costs only the gain.
  constexpr int kPopulateForWriting = 23;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  ::madvise(reinterpret_cast<void*>(start + 0x10000), 1U << 20U, kPopulateForWriting);
  ::madvise(reinterpret_cast<void*>(start + 2 * kHugePage), kRoom - 3 * kHugePage, MADV_HUGEPAGE);
  // NOLINTEND(performance-no-int-to-ptr)
#endif
}

}  // namespace clusterdetect
