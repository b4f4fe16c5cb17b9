// -XX:G1Policy=most-garbage: collects the old regions with the most garbage first, regardless of evacuation cost. It
// overrides one decision and inherits the rest.
#include "gc/g1/policy.h"

namespace tessera::gc {
namespace {

class MostGarbagePolicy final : public G1Policy {
 public:
  using G1Policy::G1Policy;

 private:
  double score(const OldRegion& region) const override {
    return static_cast<double>(settings_.region_bytes - region.live_bytes);
  }
};

const PolicyRegistration<MostGarbagePolicy> registration("most-garbage");

}  // namespace
}  // namespace tessera::gc
