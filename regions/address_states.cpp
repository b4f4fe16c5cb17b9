#include "regions/address_states.h"

namespace tessera::regions {

std::uint8_t address_states[kAddressLimit >> kGranuleShift];

}  // namespace tessera::regions
