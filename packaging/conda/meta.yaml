# For conda-build. recipe.yaml says the same to rattler-build.
package:
  name: clusterdetect
  version: 0.2.0

source:
  path: ../..

build:
  skip: true  # [not linux]
  ignore_run_exports_from:  # only their headers are used
    - fmt
    - libboost-devel
    - tomlplusplus

requirements:
  build:
    - {{ compiler('cxx') }}
    - {{ stdlib('c') }}
    - cmake
    - ninja
  host:
    - cli11
    - fmt
    - libboost-devel
    - nlohmann_json
    - tomlplusplus

test:
  commands:
    - detect --cmake

about:
  license: MIT
  license_file: LICENSE
  summary: Finds verbs, Gloo, NCCL and MPI, and checks that they will link
