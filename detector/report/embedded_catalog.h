// A command keeps the text of the user's catalog among its settings, so that whatever takes the
// settings along, a capture or a cluster's nodes, has the same packages without the files.
#pragma once

#include "core/search/inputs.h"

namespace clusterdetect {

// Reads the files that ClusterDetect_CATALOG names on this machine, unless the settings have them
// already. Throws InputError.
void embed_catalog(Variables& settings, bool reads_environment);
void use_embedded_catalog(const Variables& settings);

// As one text; empty if the settings carry none.
std::string embedded_catalog_of(const Variables& settings);

}  // namespace clusterdetect
