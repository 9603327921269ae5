// The private module harec_edge._core. The Python package checks arguments and words the errors; the
// checks here only keep a wrong call from touching memory that is not ours.
#include <pybind11/native_enum.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <stdexcept>

#include "features/descriptor.hpp"
#include "features/patch_flow.hpp"
#include "harec/pipeline.hpp"
#include "imaging/simd.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace {

using BoxValues = std::array<float, 4>;
using MaybeBoxes = std::optional<std::vector<BoxValues>>;
using MaybeArray = std::optional<py::array>;

harec::ImageView view_of(const py::array& array) {
  const bool colour = array.ndim() == 3 && array.shape(2) >= 3;
  const auto fits = [&](int axis) {
    return array.shape(axis) >= 1 && array.shape(axis) <= harec::kMaxFrameSide;
  };
  if (array.itemsize() != 1 || !(colour || array.ndim() == 2) || !fits(0) || !fits(1)) {
    throw std::invalid_argument("expected a picture of bytes");
  }
  return {static_cast<const std::uint8_t*>(array.data()),
          static_cast<int>(array.shape(1)),
          static_cast<int>(array.shape(0)),
          array.strides(0),
          array.strides(1),
          colour ? array.strides(2) : 0,
          colour};
}

harec::Box box_of(const BoxValues& values) { return {values[0], values[1], values[2], values[3]}; }

// Edges are rounded, not sizes, so that a box inside the frame stays inside.
py::tuple people_of(const std::vector<harec::Track>& tracks) {
  py::tuple people(tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const harec::Box& box = tracks[i].box;
    const long left = std::lround(box.x);
    const long top = std::lround(box.y);
    const long width = std::max(std::lround(box.x + box.width) - left, 1L);
    const long height = std::max(std::lround(box.y + box.height) - top, 1L);
    people[i] = py::make_tuple(tracks[i].id, py::make_tuple(left, top, width, height));
  }
  return people;
}

py::object glimpses_of(const harec::Glimpses& glimpses) {
  const auto count = static_cast<int>(glimpses.ids.size());
  if (count == 0) return py::none();
  return py::make_tuple(
      py::tuple(py::cast(glimpses.ids)),
      py::array_t<std::uint8_t>({count, harec::kGlimpseChannels, harec::kGlimpseSide, harec::kGlimpseSide},
                                glimpses.patches.data()),
      py::array_t<float>({count, harec::kGeometrySize}, glimpses.geometry.data()),
      py::array_t<float>({count, 3}, glimpses.squares.data()));
}

// Releases the GIL for a scope. A thread that finds the GIL taken goes to sleep, and waking it takes
// longer than the few microseconds of Python between two frames. So when another camera's thread has only
// just gone back to Python, this one spins until that thread returns to the core, or has had time to.
class GilRelease {
 public:
  GilRelease() { busy_until_.store(0); }
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;
  ~GilRelease() {
    while (now() < busy_until_.load()) {
    }
    busy_until_.store(now() + kUsualTurnNs);
  }

 private:
  static std::int64_t now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  static constexpr std::int64_t kUsualTurnNs = 30'000;
  static inline std::atomic<std::int64_t> busy_until_{0};
  py::gil_scoped_release released_;
};

// A pipeline that remembers its last frame's size, for foreground().
class Pipeline {
 public:
  explicit Pipeline(const harec::Settings& settings) : core_(settings) {}

  py::tuple push(const py::array& frame, double elapsed, const MaybeBoxes& boxes, const MaybeArray& mask) {
    const harec::ImageView view = view_of(frame);
    harec::Hints hints;
    if (mask) hints.mask = view_of(*mask);
    if (boxes) {
      boxes_.clear();
      for (const BoxValues& values : *boxes) boxes_.push_back(box_of(values));
      hints.boxes = &boxes_;
    }
    {
      const GilRelease released;
      core_.push(view, elapsed, hints);
    }
    shape_ = {view.height, view.width};
    return results();
  }

  py::tuple follow(const Pipeline& original, const py::array& frame, double elapsed,
                   const std::array<float, 6>& map, const MaybeArray& mask) {
    core_.follow(original.core_, view_of(frame), elapsed, {map[0], map[1], map[2], map[3], map[4], map[5]},
                 mask ? std::optional(view_of(*mask)) : std::nullopt);
    return results();
  }

  py::tuple steer(const py::array_t<float, py::array::c_style>& answers) {
    if (static_cast<std::size_t>(answers.nbytes()) != core_.glimpses().ids.size() * sizeof(harec::Steering)) {
      throw std::invalid_argument("expected an answer to each glimpse");
    }
    core_.steer(reinterpret_cast<const harec::Steering*>(answers.data()));
    return people_of(core_.tracks());
  }

  py::tuple targets() {
    std::vector<std::int64_t> ids;
    for (const harec::Target& target : core_.targets()) ids.push_back(target.id);
    return py::cast(ids);
  }

  harec::Memory remember() { return core_.scene().remember(); }

  void recall(harec::Memory memory) {
    core_.recall(std::move(memory));
    shape_ = {};
  }

  py::object foreground() {
    if (shape_[0] == 0) return py::none();
    py::array_t<std::uint8_t> picture(shape_);
    core_.scene().draw_foreground(picture.mutable_data());
    return std::move(picture);
  }

  void ignore(const py::array& mask) { core_.scene().ignore(view_of(mask)); }

  void reset() {
    core_.reset();
    shape_ = {};
  }

 private:
  py::tuple results() {
    const auto rows = static_cast<int>(core_.described().size());
    py::object features = py::none();
    if (rows > 0) features = py::array_t<float>({rows, core_.feature_size()}, core_.features());
    return py::make_tuple(status(), people_of(core_.tracks()),
                          rows > 0 ? py::tuple(py::cast(core_.described())) : py::tuple(), features,
                          glimpses_of(core_.glimpses()));
  }

  // Casting an enum calls into Python, so the member is kept until the status changes.
  const py::object& status() {
    if (!status_member_ || core_.status() != status_) {
      status_member_ = py::cast(core_.status());
      status_ = core_.status();
    }
    return status_member_;
  }

  harec::Pipeline core_;
  harec::Status status_ = harec::Status::ok;
  py::object status_member_;
  std::vector<harec::Box> boxes_;
  std::array<int, 2> shape_{};
};

class Descriptor {
 public:
  explicit Descriptor(const std::string& name)
      : source_(harec::find_descriptor(name)), descriptor_(source_.make()), values_(descriptor_->size()) {}

  py::array_t<float> describe(const py::array& frame, const BoxValues& box, const py::array& silhouette,
                              float elapsed) {
    descriptor_->describe({view_of(frame), box_of(box), view_of(silhouette), elapsed}, values_.data());
    return py::array_t<float>(source_.size, values_.data() + source_.offset);
  }

 private:
  harec::DescriptorSource source_;
  std::unique_ptr<harec::Descriptor> descriptor_;
  std::vector<float> values_;
};

py::tuple patch_flow(const py::array& previous, const py::array& frame, const BoxValues& box) {
  harec::PatchPair patches;
  patches.start(view_of(previous), box_of(box));
  patches.cut_after(view_of(frame));
  harec::PatchFlow flow;
  harec::find_flow(patches, harec::contrast_of(patches), flow);
  const std::array shape = {harec::kFlowHeight, harec::kFlowWidth};
  const harec::Box& region = patches.region();
  return py::make_tuple(py::array_t<float>(shape, flow.u.data()), py::array_t<float>(shape, flow.v.data()),
                        py::make_tuple(region.x, region.y, region.width, region.height));
}

using PersonValues = std::tuple<std::int64_t, BoxValues, BoxValues, bool, bool>;
using MemoryValues = std::tuple<int, int, py::bytes, py::bytes, std::vector<PersonValues>,
                                std::vector<BoxValues>, std::int64_t, int>;

BoxValues values_of(const harec::Box& box) { return {box.x, box.y, box.width, box.height}; }

MemoryValues values_of(const harec::Memory& memory) {
  const auto bytes = [](const std::vector<std::uint8_t>& cells) {
    return py::bytes(std::string(cells.begin(), cells.end()));
  };
  std::vector<PersonValues> people;
  people.reserve(memory.people.size());
  for (const auto& [id, extent, body, down, whole] : memory.people) {
    people.emplace_back(id, values_of(extent), values_of(body), down, whole);
  }
  std::vector<BoxValues> screens;
  screens.reserve(memory.screens.size());
  for (const harec::Box& screen : memory.screens) screens.push_back(values_of(screen));
  return {memory.frame_width,
          memory.frame_height,
          bytes(memory.background),
          bytes(memory.foreground),
          people,
          screens,
          memory.last_id,
          memory.channel};
}

harec::Memory memory_of(const MemoryValues& values) {
  const auto& [width, height, background, foreground, people, screens, last_id, channel] = values;
  const auto cells = [](std::string_view bytes) {
    return std::vector<std::uint8_t>(bytes.begin(), bytes.end());
  };
  harec::Memory memory{width, height, cells(background), cells(foreground), {}, {}, last_id, channel};
  for (const auto& [id, extent, body, down, whole] : people) {
    memory.people.push_back({id, box_of(extent), box_of(body), down, whole});
  }
  for (const BoxValues& screen : screens) memory.screens.push_back(box_of(screen));
  return memory;
}

using BlockValues = std::tuple<std::string, harec::Statistic, double, int, int, bool, float>;

harec::Settings settings_of(const std::vector<BlockValues>& blocks, double look_interval,
                            double answer_interval, bool gaussian_background, bool cropped,
                            bool people_only) {
  harec::Settings settings{{},      look_interval, answer_interval, gaussian_background,
                           cropped, true,          people_only};
  for (const auto& [descriptor, statistic, seconds, part, parts, normalise, weight] : blocks) {
    settings.blocks.push_back({descriptor, {statistic, seconds, part, parts, normalise, weight}});
  }
  harec::check_settings(settings);
  return settings;
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("MIN_FRAME_SIDE") = harec::kMinFrameSide;
  module.attr("MAX_FRAME_SIDE") = harec::kMaxFrameSide;
  module.attr("MAX_PEOPLE") = harec::kMaxPeople;
  module.attr("PATCH_SHAPE") =
      py::make_tuple(harec::kGlimpseChannels, harec::kGlimpseSide, harec::kGlimpseSide);
  module.attr("GEOMETRY_SIZE") = harec::kGeometrySize;
  module.attr("GLIMPSE_SECONDS") = harec::kGlimpseSeconds;
  py::dict sizes;
  for (const std::string& name : harec::descriptor_names())
    sizes[name.c_str()] = harec::find_descriptor(name).size;
  module.attr("DESCRIPTOR_SIZES") = sizes;

  py::native_enum<harec::Status>(module, "Status", "enum.IntEnum", "Whether the camera can see.")
      .value("OK", harec::Status::ok)
      .value("CALIBRATING", harec::Status::calibrating)
      .value("NO_SIGNAL", harec::Status::no_signal)
      .finalize();
  py::native_enum<harec::Statistic>(module, "Statistic", "enum.IntEnum", "What a block makes of its looks.")
      .value("MEAN", harec::Statistic::mean)
      .value("DEVIATION", harec::Statistic::deviation)
      .value("LATEST", harec::Statistic::latest)
      .finalize();
  py::class_<harec::Settings>(module, "Settings").def(py::init(&settings_of));
  py::class_<Pipeline>(module, "Pipeline")
      .def(py::init<const harec::Settings&>())
      .def("push", &Pipeline::push)
      .def("follow", &Pipeline::follow)
      .def("steer", &Pipeline::steer)
      .def("targets", &Pipeline::targets)
      .def("remember", [](Pipeline& self) { return values_of(self.remember()); })
      .def("recall", [](Pipeline& self, const MemoryValues& values) { self.recall(memory_of(values)); })
      .def("foreground", &Pipeline::foreground)
      .def("ignore", &Pipeline::ignore)
      .def("reset", &Pipeline::reset);
  py::class_<Descriptor>(module, "Descriptor")
      .def(py::init<const std::string&>())
      .def("describe", &Descriptor::describe, "frame"_a, "box"_a, "silhouette"_a, "elapsed"_a);
  module.def("patch_flow", &patch_flow);
  module.def("vector_instructions", &harec::vector_instructions);
}
