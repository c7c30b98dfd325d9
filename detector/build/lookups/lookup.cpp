#include "build/lookups/lookup.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/path.h"
#include "report/output.h"

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& stored, const std::optional<Value>& value) {
    if (value) stored = *value;
  }
  static void from_json(const json& stored, std::optional<Value>& value) {
    if (!stored.is_null()) value = stored.get<Value>();
  }
};

namespace clusterdetect {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Refusal, reason, detail, fix)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Component, name, library, include_dirs, link_libraries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Install, prefix, origin, tier, include_dir, library, programs,
                                   refusal, version, vendor, features, details, binary, is_static,
                                   is_in_compiler, include_last, more_include_dirs, definitions,
                                   link_libraries, link_options, components, more_entries, notes,
                                   warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Lookup, package, result, name, file_name, suffix, linkage,
                                   takes_shared, is_restricted, variable, list_file, label,
                                   own_value, own_file, claim, own_copy, hold, detected, miss,
                                   is_unfit, copy, file, value, earlier_values)

Part Lookup::part() const {
  if (result <= Result::kHeaderFile) return Part::kHeader;
  return result <= Result::kLinkName ? Part::kLibrary : Part::kWhole;
}

bool Lookup::has_projects_copy() const {
  return copy && (!detected || parent_of(copy->library) != parent_of(detected->library));
}

// CBOR, because a path need not be UTF-8.
Lookups load_lookups(const std::string& file) {
  std::ifstream stream(file, std::ios::binary);
  return stream ? nlohmann::json::from_cbor(stream).get<Lookups>() : Lookups{};
}

void save_lookups(const std::string& file, const Lookups& lookups) {
  std::ofstream stream(file, std::ios::binary);
  nlohmann::json::to_cbor(lookups, stream);
  if (!stream.flush()) throw_write_error("cannot write " + file, errno);
}

}  // namespace clusterdetect
