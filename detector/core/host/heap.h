#pragma once

namespace clusterdetect {

// For a program that runs for milliseconds, of which growing the heap page by page takes a quarter.
// Call it first in main().
void prepare_heap();

}  // namespace clusterdetect
