#include "tracking/resting_place.hpp"

#include "imaging/bytes.hpp"

namespace harec {
namespace {

constexpr double kSameCorrelation = 0.85;
constexpr int kSameLevel = 10;  // grey levels
constexpr float kShowing = 0.7F;
constexpr float kVacated = 0.3F;

}  // namespace

RestingPlace::RestingPlace(const Blob& all, const Rect& body, const Evidence& evidence)
    : all_(all),
      body_(body),
      levels_(sample(evidence.luma, evidence.grid)),
      own_(sample(evidence.foreground.mask(), evidence.grid)) {}

RestingPlace::Samples RestingPlace::sample(const Bytes& plane, const Grid& grid) const {
  Samples samples{};
  const Rect place = body_.within(grid.bounds());
  for (int index = 0; index < kSamples && !place.empty(); ++index) {
    samples[index] = plane[grid.index(place.left + index % kSide * place.width() / kSide,
                                      place.top + index / kSide * place.height() / kSide)];
  }
  return samples;
}

bool RestingPlace::unchanged(const Evidence& evidence) const {
  const auto covariance = [](const Samples& a, const Samples& b) {
    std::int64_t sum_a = 0;
    std::int64_t sum_b = 0;
    std::int64_t products = 0;
    for (int index = 0; index < kSamples; ++index) {
      sum_a += a[index];
      sum_b += b[index];
      products += std::int64_t{a[index]} * b[index];
    }
    return static_cast<double>(products * kSamples - sum_a * sum_b);
  };
  const Samples now = sample(evidence.luma, evidence.grid);
  return covariance(levels_, now) >
         kSameCorrelation * std::sqrt(covariance(levels_, levels_) * covariance(now, now));
}

template <typename Holds>
float RestingPlace::share_of_own(Holds holds) const {
  int own = 0;
  int holding = 0;
  for (int index = 0; index < kSamples; ++index) {
    own += own_[index] != 0 ? 1 : 0;
    holding += own_[index] != 0 && holds(index) ? 1 : 0;
  }
  return ratio(holding, own);
}

bool RestingPlace::showing(const Evidence& evidence) const {
  const Samples now = sample(evidence.luma, evidence.grid);
  return share_of_own([&](int index) { return distance(now[index], levels_[index]) <= kSameLevel; }) >
         kShowing;
}

bool RestingPlace::vacated(const Evidence& evidence) const {
  const Samples now = sample(evidence.foreground.mask(), evidence.grid);
  return share_of_own([&](int index) { return now[index] == 0; }) > kVacated;
}

}  // namespace harec
