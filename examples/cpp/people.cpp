// Tracks and describes people without Python. Reads raw 320x240 grey frames, 25 a second, from stdin:
//
//   cmake -S examples/cpp -B build/people -DCMAKE_BUILD_TYPE=Release && cmake --build build/people
//   ffmpeg -i VIDEO -r 25 -s 320x240 -pix_fmt gray -f rawvideo - | build/people/people
//
// The core ends at feature rows. To label them, take the settings from `harec info MODEL --json` and give
// the rows to the model in onnxruntime. The built-in model also needs glimpses: see docs/model-format.md.
#include <cstdint>
#include <cstdio>
#include <vector>

#include "harec/pipeline.hpp"

int main() {
  constexpr int kWidth = 320;
  constexpr int kHeight = 240;
  constexpr double kFrameSeconds = 1.0 / 25;

  harec::Settings settings;
  settings.blocks = {{"flow", {}}, {"trajectory", {}}};  // Their means over the last second.
  harec::Pipeline pipeline(settings);

  std::vector<std::uint8_t> pixels(std::size_t{kWidth} * kHeight);
  for (int index = 0; std::fread(pixels.data(), pixels.size(), 1, stdin) == 1; ++index) {
    pipeline.push(harec::ImageView::packed(pixels.data(), kWidth, kHeight), index == 0 ? 0 : kFrameSeconds);
    // A few times a second, pipeline.features() has a row for each id in pipeline.described().
    if (pipeline.described().empty()) continue;
    for (const harec::Track& track : pipeline.tracks()) {
      std::printf("%.2f s: person %lld at x %.0f, %d features\n", index * kFrameSeconds,
                  static_cast<long long>(track.id), track.box.centre_x(), pipeline.feature_size());
    }
  }
}
