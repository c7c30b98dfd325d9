// The refusals of the link model, in words.
#pragma once

#include "core/binary/binder.h"
#include "core/model/install.h"
#include "core/search/toolchain.h"

namespace clusterdetect {

void refuse_missing_need(const Loaded& need, Install& install);
void refuse_damaged_need(const Loaded& need, const Binary& binary, Install& install);
// For the first of the install's `absent_libraries`.
void refuse_absent_library(Install& install);

Refusal missing_version(Loader& loader, const std::string& file, const VersionNeed& need,
                        const std::string& provider);
// `open` is not empty.
Refusal unresolved_symbols(const std::vector<Unresolved>& open, const std::vector<Loaded>& closure,
                           const Toolchain& toolchain);

// "nl_send@libnl_3", with a C++ name as it stands in the source.
std::string symbol_text(const Unresolved& symbol);

}  // namespace clusterdetect
