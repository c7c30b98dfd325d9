#include "node/cluster/request.h"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

#include "core/base/error.h"

namespace clusterdetect {

// CBOR, because paths need not be UTF-8.
std::string encode_request(const NodeRequest& request) {
  constexpr std::size_t kLargest = 48 << 10;  // Linux takes 128 KiB in one argument
  const auto bytes = nlohmann::json::to_cbor({{"variables", request.variables},
                                              {"config", request.config_text},
                                              {"checks", request.check_ids},
                                              {"timeout", request.timeout}});
  if (bytes.size() > kLargest) {
    throw InputError(
        "the configuration and the -D settings travel on the command line, and together they are "
        "larger than the limit of 48 KiB");
  }
  return boost::algorithm::hex(std::string(bytes.begin(), bytes.end()));
}

NodeRequest decode_request(const std::string& word) {
  try {
    const auto json = nlohmann::json::from_cbor(boost::algorithm::unhex(word));
    return {json.at("variables").get<Variables>(), json.at("config").get<std::string>(),
            json.at("checks").get<Strings>(), json.at("timeout").get<double>()};
  } catch (const std::exception& error) {
    throw InputError("--as-node takes only what `detect cluster` gives it: " +
                     printable(error.what(), 200));
  }
}

}  // namespace clusterdetect
