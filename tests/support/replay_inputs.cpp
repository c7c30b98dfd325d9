// main() of a fuzz target without libFuzzer: feeds it each file of a directory, whole and cut
// short. A crash, a hang or a sanitizer's report fails the test, and so does an empty directory.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::cout << entry.path() << std::endl;
    std::ifstream file(entry.path(), std::ios::binary);
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    for (std::size_t eighths = 1; eighths <= 8; ++eighths)
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size() * eighths / 8);
    ++count;
  }
  return count > 0 ? 0 : 1;
}
