# For conda-build. recipe.yaml says the same to rattler-build.
package:
  name: clusterdetect
  version: 0.1.0

source:
  path: ../..

build:
  skip: true  # [not linux]
  ignore_run_exports_from: [fmt, tomlplusplus]  # only their headers are used

requirements:
  build: [{{ compiler('cxx') }}, {{ stdlib('c') }}, cmake, ninja]
  host: [cli11, fmt, libboost-headers, nlohmann_json, tomlplusplus]

test:
  commands:
    - detect --cmake

about:
  license: MIT
  license_file: LICENSE
  summary: Finds verbs, Gloo, NCCL and MPI, and checks that they will link
