// Usage: verify_libfabric [PROVIDER]
// Opens a fabric and a domain of that provider, or of the one that libfabric prefers.
#include <rdma/fabric.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_errno.h>

#include <cstdlib>
#include <cstring>
#include <string>

#include "say.h"

namespace {

void check(int status, const std::string& call) {
  if (status == 0) return;
  say("fail", call + " failed: " + fi_strerror(-status));
  std::_Exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  fi_info* hints = fi_allocinfo();
  hints->mode = ~0ULL;
  hints->domain_attr->mode = ~0ULL;
  hints->domain_attr->mr_mode = ~3;  // every mode but the two obsolete ones
  if (argc > 1) hints->fabric_attr->prov_name = strdup(argv[1]);
  fi_info* offers = nullptr;
  check(fi_getinfo(FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION), nullptr, nullptr, 0, hints,
                   &offers),
        std::string("fi_getinfo for ") + (argc > 1 ? argv[1] : "any provider"));
  const std::string provider = offers->fabric_attr->prov_name;
  fid_fabric* fabric = nullptr;
  fid_domain* domain = nullptr;
  check(fi_fabric(offers->fabric_attr, &fabric, nullptr), "fi_fabric of " + provider);
  check(fi_domain(fabric, offers, &domain, nullptr), "fi_domain of " + provider);
  say("pass",
      "opened " + std::string(offers->domain_attr->name) + " with the provider " + provider);
  fi_close(&domain->fid);
  fi_close(&fabric->fid);
  fi_freeinfo(offers);
  fi_freeinfo(hints);
  return 0;
}
