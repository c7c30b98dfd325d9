# For rattler-build. meta.yaml says the same to conda-build.
package:
  name: clusterdetect
  version: 0.2.0

source:
  path: ../..

build:
  skip: not linux

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
  host:
    - cli11
    - fmt
    - libboost-devel
    - nlohmann_json
    - tomlplusplus
  ignore_run_exports:
    from_package:  # only their headers are used
      - fmt
      - libboost-devel
      - tomlplusplus

tests:
  - script: detect --cmake

about:
  license: MIT
  license_file: LICENSE
  summary: Finds verbs, Gloo, NCCL and MPI, and checks that they will link
