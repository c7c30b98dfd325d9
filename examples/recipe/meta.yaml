# For conda-build. recipe.yaml says the same to rattler-build.
package:
  name: clusterdetect-example
  version: 1.0.0

source:
  path: .

build:
  # The caller's environment is stripped, so overrides must be passed on.
  script_env:
    - USE_DISTRIBUTED
    - USE_IBVERBS
    - USE_GLOO_IBVERBS

requirements:
  build:
    - {{ compiler('c') }}
    - {{ stdlib('c') }}
    - cmake
    - ninja
    - clusterdetect
  host:
    - rdma-core

test:
  commands:
    - transport
