#include "features/descriptor.hpp"

#include <map>
#include <stdexcept>

#include "features/motion_grid.hpp"
#include "features/papers/contour.hpp"
#include "features/papers/radial.hpp"
#include "features/papers/sector_flow.hpp"
#include "features/posture.hpp"
#include "features/trajectory.hpp"
#include "harec/settings.hpp"

namespace harec {
namespace {

DescriptorSource whole(std::unique_ptr<Descriptor> (*make)()) { return {make, 0, make()->size()}; }

DescriptorSource of_grid(const GridPart& part) { return {make_motion_grid, part.offset, part.size}; }

const std::map<std::string, DescriptorSource>& sources() {
  static const std::map<std::string, DescriptorSource> by_name = {
      {"flow", of_grid(kFlow)},
      {"change", of_grid(kChange)},
      {"edges", of_grid(kEdges)},
      {"coarse-flow", of_grid(kCoarseFlow)},
      {"coarse-change", of_grid(kCoarseChange)},
      {"coarse-edges", of_grid(kCoarseEdges)},
      {"activity", of_grid(kActivity)},
      {"trajectory", whole(make_trajectory)},
      {"posture", {make_posture, 0, kPostureSize}},
      {"occupancy", {make_posture, kPostureSize, kOccupancySize}},
      {"radial", whole(make_radial)},
      {"contour", whole(make_contour)},
      {"sector-flow", whole(make_sector_flow)},
  };
  return by_name;
}

}  // namespace

DescriptorSource find_descriptor(const std::string& name) {
  const auto found = sources().find(name);
  if (found == sources().end()) throw std::invalid_argument("no descriptor is named " + name);
  return found->second;
}

std::vector<std::string> descriptor_names() {
  std::vector<std::string> names;
  for (const auto& [name, source] : sources()) names.push_back(name);
  return names;
}

}  // namespace harec
