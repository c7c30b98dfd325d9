// For the tests that are scripts: `make_layout ROOT < files.toml`.
#include <iostream>

#include "support/layout.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string files(std::istreambuf_iterator<char>(std::cin), {});
  clusterdetect::testing::build_layout(argv[1], toml::parse(files));
}
