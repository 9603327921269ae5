// Gives the fuzz target a fixed set of random inputs, so that it runs in CI with any compiler.
#include <cstdint>
#include <random>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main() {
  std::mt19937 random(0);
  std::vector<std::uint8_t> input(600);
  for (int run = 0; run < 40; ++run) {
    for (std::uint8_t& byte : input) byte = static_cast<std::uint8_t>(random());
    LLVMFuzzerTestOneInput(input.data(), input.size());
  }
}
