// Why a collection runs.
#pragma once

#include <cstdint>

namespace tessera::gc {

enum class Cause : std::uint8_t {
  kSystemGc,           // obeys DisableExplicitGC and ExplicitGCInvokesConcurrent
  kMetadataThreshold,  // unloads classes; under G1 and CMS it only starts a concurrent cycle
  kMetadataClearSoft,  // a full collection that clears soft references
  kHeapDump,           // a full collection
  kDiagnosticCommand,  // a full collection
  kAllocationFailure,
  kErgonomics,
  kEvacuationPause,
  kHumongousAllocation,
  kCompactionPause,
  kPeriodic,
  kStoreBufferFull,
  kCmsFinalRemark,
  kStress,
  kNone,
};

// HotSpot's name for `cause`, as logs and MXBeans show it.
const char* get_cause_name(Cause cause);

}  // namespace tessera::gc
