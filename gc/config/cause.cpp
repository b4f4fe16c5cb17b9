#include "gc/config/cause.h"

namespace tessera::gc {

const char* get_cause_name(Cause cause) {
  switch (cause) {
    case Cause::kSystemGc: return "System.gc()";
    case Cause::kMetadataThreshold: return "Metadata GC Threshold";
    case Cause::kMetadataClearSoft: return "Metadata GC Clear Soft References";
    case Cause::kHeapDump: return "Heap Dump Initiated GC";
    case Cause::kDiagnosticCommand: return "Diagnostic Command";
    case Cause::kAllocationFailure: return "Allocation Failure";
    case Cause::kErgonomics: return "Ergonomics";
    case Cause::kEvacuationPause: return "G1 Evacuation Pause";
    case Cause::kHumongousAllocation: return "G1 Humongous Allocation";
    case Cause::kCompactionPause: return "G1 Compaction Pause";
    case Cause::kPeriodic: return "G1 Periodic Collection";
    case Cause::kStoreBufferFull: return "G1 Slot Log Full";
    case Cause::kCmsFinalRemark: return "CMS Final Remark";
    case Cause::kStress: return "Stress";
    case Cause::kNone: break;
  }
  return "No GC";
}

}  // namespace tessera::gc
