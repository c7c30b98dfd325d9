#pragma once

#include <stdexcept>

namespace clusterdetect {

// Bad usage or input. The text names the cause and is shown as it is; `detect` exits with 2.
// Any other exception makes it exit with 3.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace clusterdetect
