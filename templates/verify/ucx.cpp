// One worker sends a tagged message to itself, over the transports that the environment allows.
#include <ucp/api/ucp.h>

#include <cstdlib>
#include <string>

#include "say.h"

namespace {

void check(ucs_status_t status, const std::string& call) {
  if (status == UCS_OK) return;
  // ucs_status_string is in another library, which a program need not link.
  say("fail", call + " failed with UCX status " + std::to_string(status) +
                  (status == UCS_ERR_NO_DEVICE ? " (no such device)" : "") +
                  (status == UCS_ERR_UNREACHABLE ? " (no transport reaches the peer)" : ""));
  std::_Exit(1);
}

void await(ucp_worker_h worker, ucs_status_ptr_t request, const std::string& call) {
  if (!UCS_PTR_IS_PTR(request)) return check(UCS_PTR_STATUS(request), call);
  while (ucp_request_check_status(request) == UCS_INPROGRESS) ucp_worker_progress(worker);
  check(ucp_request_check_status(request), call);
  ucp_request_free(request);
}

}  // namespace

int main() {
  ucp_params_t features{};
  features.field_mask = UCP_PARAM_FIELD_FEATURES;
  features.features = UCP_FEATURE_TAG;
  ucp_context_h context = nullptr;
  check(ucp_init(&features, nullptr, &context), "ucp_init");
  const ucp_worker_params_t defaults{};
  ucp_worker_h worker = nullptr;
  check(ucp_worker_create(context, &defaults, &worker), "ucp_worker_create");

  ucp_address_t* address = nullptr;
  std::size_t length = 0;
  check(ucp_worker_get_address(worker, &address, &length), "ucp_worker_get_address");
  ucp_ep_params_t peer{};
  peer.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS;
  peer.address = address;
  ucp_ep_h endpoint = nullptr;
  check(ucp_ep_create(worker, &peer, &endpoint), "ucp_ep_create");

  constexpr ucp_tag_t kTag = 1;
  const int sent = 42;
  int received = 0;
  const ucp_request_param_t plain{};
  auto* receive = ucp_tag_recv_nbx(worker, &received, sizeof received, kTag, ~ucp_tag_t{0}, &plain);
  await(worker, ucp_tag_send_nbx(endpoint, &sent, sizeof sent, kTag, &plain), "ucp_tag_send_nbx");
  await(worker, receive, "ucp_tag_recv_nbx");
  const bool is_intact = received == sent;
  say(is_intact ? "pass" : "fail", std::string("UCX ") + ucp_get_version_string() +
                                       (is_intact ? " delivered a message" : " garbled a message"));
  ucp_worker_release_address(worker, address);
  ucp_worker_destroy(worker);
  ucp_cleanup(context);
  return is_intact ? 0 : 1;
}
