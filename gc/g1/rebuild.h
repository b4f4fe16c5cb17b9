// Finds the references that pointed into the candidates when cleanup chose them. The barrier and the evacuation record
// later ones. The work is split into short steps, which the concurrent thread and the workers of a pause may share.
#pragma once

#include <vector>

#include "base/mutex.h"
#include "gc/g1/remembered_sets.h"

namespace tessera::gc {

class RememberedSetRebuilder {
 public:
  RememberedSetRebuilder(TracingServices& services, RememberedSets& remembered_sets)
      : table_(services.regions), mark_bitmap_(services.mark_bitmap), remembered_sets_(remembered_sets) {}

  // In a pause, after marking is complete: adds the tasks for an old region or a humongous start.
  void add_region(Region& region);
  void clear_tasks() { tasks_.clear(); }
  // Thread-safe. Returns false if no task remains.
  bool run_step();

 private:
  struct ScanTask {
    Block remaining_range;
    Ref last_object;        // may extend into `remaining_range` from below
    bool has_dead_objects;  // only the marked objects are parsable
  };

  void scan_range(ScanTask& task, Block block);

  RegionTable& table_;
  const MarkBitmap& mark_bitmap_;
  RememberedSets& remembered_sets_;
  base::Mutex<base::LockRank::kRebuild> lock_;
  std::vector<ScanTask> tasks_;
};

}  // namespace tessera::gc
