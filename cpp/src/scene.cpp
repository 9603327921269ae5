#include "harec/scene.hpp"

#include <cstdlib>

#include "harec/blobs.hpp"
#include "harec/box_follower.hpp"
#include "harec/working_image.hpp"

namespace harec {

struct Scene::State {
  Grid grid;
  WorkingImage image;
  Bytes previous, energy, foreground;
  BlobFinder finder;
  BoxFollower follower;
  std::vector<Box> boxes;
  std::vector<Track> tracks;
  std::int64_t last_id = 0;
};

Scene::Scene() : state_(std::make_unique<State>()) {}
Scene::~Scene() = default;
void Scene::ignore(const ImageView&) {}
void Scene::reset() {
  state_->grid = {};
  state_->tracks.clear();
}

void Scene::update(const ImageView& frame, double elapsed, const Hints& hints) {
  State& s = *state_;
  Grid& grid = s.grid;
  const bool fresh = frame.width != grid.frame_width || frame.height != grid.frame_height;
  if (fresh) {
    grid = Grid::over(frame.width, frame.height);
    s.image.reset(grid, frame.colour);
    s.energy.reset(grid);
    s.foreground.reset(grid);
    s.finder.reset(grid);
    s.follower.reset();
  }
  shrink_frame(frame, grid, s.image);
  if (fresh) s.previous = s.image.luma();
  const int decay = static_cast<int>(std::min(elapsed, 1.0) * 600);
  for (int i = 0; i < grid.span(); ++i) {
    s.energy[i] = std::abs(s.image.luma()[i] - s.previous[i]) > 14 ? 255 : std::max(s.energy[i] - decay, 0);
    s.foreground[i] = s.energy[i] != 0 ? 255 : 0;
  }
  s.previous = s.image.luma();
  for (int y = 0; hints.mask && y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      s.foreground[grid.index(x, y)] = *hints.mask->at(x * grid.step, y * grid.step) != 0 ? 255 : 0;
    }
  }
  s.finder.find(s.foreground);
  Rect all;
  for (const Blob& blob : s.finder.blobs()) {
    if (blob.area >= 8) all = all.joined(blob.rect);
  }
  s.boxes.clear();
  const auto pixels = [&](int cells) { return static_cast<float>(cells * grid.step); };
  if (!all.empty())
    s.boxes.push_back({pixels(all.left), pixels(all.top), pixels(all.width()), pixels(all.height())});
  s.tracks.clear();
  s.follower.update(hints.boxes != nullptr ? *hints.boxes : s.boxes, frame.width, frame.height,
                    static_cast<float>(elapsed), s.last_id, s.tracks);
}

Status Scene::status() const { return Status::ok; }
const std::vector<Track>& Scene::tracks() const { return state_->tracks; }
ImageView Scene::working_luma() const { return view_of(state_->image.luma(), state_->grid); }
ImageView Scene::working_foreground() const { return view_of(state_->foreground, state_->grid); }

void Scene::draw_foreground(std::uint8_t* out) const {
  const Grid& grid = state_->grid;
  for (int y = 0; y < grid.frame_height; ++y) {
    for (int x = 0; x < grid.frame_width; ++x) {
      *out++ = state_->foreground[grid.index(std::min(x / grid.step, grid.width - 1),
                                             std::min(y / grid.step, grid.height - 1))];
    }
  }
}

}  // namespace harec
