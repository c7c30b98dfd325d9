#include "build/loads/loads.h"

#include "build/loads/fixes.h"
#include "core/host/watchdog.h"

namespace clusterdetect {

Loading examine_loading(const Inputs& inputs, const std::string& typed) {
  Host& host = inputs.host();
  return watched(host, [&] {
    Loading loading = predict_loading(host, request_for(host, typed));
    add_fixes(inputs, loading);
    return loading;
  });
}

}  // namespace clusterdetect
