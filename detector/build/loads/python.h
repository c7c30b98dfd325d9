// What `import` adds to the loader's work.
#pragma once

#include "build/loads/loading.h"
#include "core/search/installed_torch.h"

namespace clusterdetect {

// The extension modules of a package directory, or of a module name such as flash_attn.ops.
// Nothing if `typed` is neither.
std::optional<Strings> extensions_named(const Inputs& inputs, const std::string& typed);

// The torch that the file's process would have imported.
std::optional<InstalledTorch> torch_beside(const Inputs& inputs, const std::string& file);

// The prediction for a file that Python opens. Any other file is left to predict_loading().
Loading predict_import(const Inputs& inputs, LoadRequest request);

// Says, for undefined symbols of torch's, whether the version or the string ABI is another.
// False if there are none.
bool explain_torch_symbols(const Inputs& inputs, Loading& loading);

}  // namespace clusterdetect
