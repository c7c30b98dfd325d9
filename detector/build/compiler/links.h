#pragma once

#include <string>

namespace clusterdetect {

// Makes the link and its directory, unless something has that name already, as after an earlier
// run or one beside this one. Throws for any other failure.
void link_once(const std::string& target, const std::string& link);

}  // namespace clusterdetect
