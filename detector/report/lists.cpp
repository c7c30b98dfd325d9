#include "report/lists.h"

#include <fmt/format.h>

namespace clusterdetect {

std::string some_of(const Strings& items, std::size_t most, std::string_view separator) {
  if (items.size() <= most) return join(items, separator);
  const Strings shown(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(most));
  return fmt::format("{} and {} more", join(shown, separator), items.size() - most);
}

}  // namespace clusterdetect
