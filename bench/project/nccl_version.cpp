#include <nccl.h>

#include <iostream>

int main() {
  int version = 0;
  ncclGetVersion(&version);
  std::cout << version;
}
