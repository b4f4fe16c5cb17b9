// CMS's incremental-update marking. The card barrier records reference stores, and the marked objects on dirty cards
// are rescanned. The roots and the young generation have no cards, so the remark rescans them completely.
//
// Invariant: while marking, a marked object's reference to an unmarked old one is queued in the marker, or lies in a
// card that is dirty in the card table or in `mod_union_table_`.
#pragma once

#include "gc/generational/cards.h"
#include "gc/mark/marker.h"

namespace tessera::gc {

class IncrementalUpdate {
 public:
  // Runs the initial mark. Young collections record in `mod_union_table` the cards that they clear in the card table.
  IncrementalUpdate(Pause& pause, CardRememberedSet& cards, const regions::CardTable& mod_union_table,
                    unsigned worker_count, bool unloads_classes);

  Marker& get_marker() { return marker_; }

  // Concurrent: rescans the dirty cards of `region`, to shorten the remark.
  void preclean_region(const Region& region) { rescan_cards(0, region); }

  // Completes marking, processes the references and unloads classes.
  void run_remark(Pause& pause, unsigned worker_count);

 private:
  std::vector<Region*> select_regions(bool is_young, std::initializer_list<RegionKind> kinds) const;
  void scan_roots_and_young(unsigned worker_count);
  void rescan_cards(unsigned worker, const Region& region);
  void rescan_card(unsigned worker, const Region& region, Block card);

  TracingServices& services_;
  const regions::CardTable& cards_;
  const regions::CardTable& mod_union_table_;
  const bool unloads_classes_;
  Marker marker_;
};

}  // namespace tessera::gc
