#pragma once

#include "core/host/host.h"

namespace clusterdetect {

// Calls back with what follows each # outside comments, and the offset of its end, until told to
// stop.
void each_directive(std::string_view text,
                    const std::function<bool(std::string_view, std::size_t)>& visit);

// The first definition of each wanted macro that the text has, without quotes or brackets.
// Comments are skipped; conditions are not evaluated. `last_at` gets the offset of the last one.
Variables parse_macros(std::string_view text, const Strings& names, std::size_t* last_at = nullptr);

// The same for a file, of which little more is read than the part that holds the macros.
Variables read_macros(Host& host, const std::string& header, const Strings& names);

// "2.21.5" from the macros for 2, 21 and 5. Stops at the first that is missing.
std::string version_from_macros(const Variables& macros, const Strings& names);

}  // namespace clusterdetect
