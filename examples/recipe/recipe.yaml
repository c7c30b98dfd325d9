# For rattler-build. meta.yaml says the same to conda-build.
package:
  name: clusterdetect-example
  version: 1.0.0

source:
  path: .

build:
  script:
    file: build.sh
    # The caller's environment is stripped, so overrides must be passed on. Empty means unset.
    env:
      USE_DISTRIBUTED: ${{ env.get("USE_DISTRIBUTED", default="") }}
      USE_IBVERBS: ${{ env.get("USE_IBVERBS", default="") }}
      USE_GLOO_IBVERBS: ${{ env.get("USE_GLOO_IBVERBS", default="") }}

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - clusterdetect
  host:
    - rdma-core

tests:
  - script: transport
