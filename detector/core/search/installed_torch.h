// What an installed torch's files say of it. Python is never started.
#pragma once

#include <optional>

#include "core/search/environments.h"

namespace clusterdetect {

struct InstalledTorch {
  std::string root;  // holds lib/ with libtorch
  std::string version;
  std::string cuda;  // major.minor or only the major; empty for a build without CUDA
  std::string rocm;

  // "torch 2.9.0 in /env/lib/python3.12/site-packages/torch"
  [[nodiscard]] std::string describe() const { return "torch " + version + " in " + root; }
};

// `root` is the Python package, a libtorch, or a conda environment.
std::optional<InstalledTorch> torch_at(Host& host, const std::string& root);

// The directories from which this shell's Python imports, in its order.
Strings python_import_dirs(const Inputs& inputs, const Environments& environments);

// The one that a setting names, or that Python would import. Nothing while PyTorch itself is built.
std::optional<InstalledTorch> torch_in_use(const Inputs& inputs, const Environments& environments);
bool builds_torch(const Inputs& inputs);

}  // namespace clusterdetect
