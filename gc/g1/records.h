// The inputs and decisions of G1's policy. for_each_member lists a record's members for the event log and for replay,
// under their own names, so a member is never renamed or removed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tessera::gc {

// The flag values that a policy uses.
struct PolicySettings {
  std::int64_t region_bytes = 0;
  std::int64_t max_heap_bytes = 0;
  std::int64_t workers = 0;
  std::int64_t goal_ns = 0;
  std::int64_t min_young_bytes = 0;    // 0: none
  std::int64_t max_young_bytes = 0;    // 0: none
  std::int64_t new_ratio = 0;          // 0: not set
  std::int64_t min_young_percent = 0;  // -1: not set
  std::int64_t max_young_percent = 0;
  std::int64_t survivor_ratio = 0;
  std::int64_t target_survivor_percent = 0;
  std::int64_t max_tenuring_threshold = 0;
  std::int64_t marking_percent = 0;
  bool adaptive_marking = false;
  std::int64_t reserve_percent = 0;
  std::int64_t waste_percent = 0;
  std::int64_t mixed_count_target = 0;
  std::int64_t live_threshold_percent = 0;
  std::int64_t max_old_percent = 0;
  std::int64_t slot_time_percent = 0;
  std::int64_t worst_case_percent = 0;  // 0: off
  bool promote_in_place = false;
  bool tenure_early = false;
  bool mark_in_pauses = false;
  bool copy_by_cards = false;
  bool small_eden = false;

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("region_bytes", self.region_bytes);
    visit("max_heap_bytes", self.max_heap_bytes);
    visit("workers", self.workers);
    visit("goal_ns", self.goal_ns);
    visit("min_young_bytes", self.min_young_bytes);
    visit("max_young_bytes", self.max_young_bytes);
    visit("new_ratio", self.new_ratio);
    visit("min_young_percent", self.min_young_percent);
    visit("max_young_percent", self.max_young_percent);
    visit("survivor_ratio", self.survivor_ratio);
    visit("target_survivor_percent", self.target_survivor_percent);
    visit("max_tenuring_threshold", self.max_tenuring_threshold);
    visit("marking_percent", self.marking_percent);
    visit("adaptive_marking", self.adaptive_marking);
    visit("reserve_percent", self.reserve_percent);
    visit("waste_percent", self.waste_percent);
    visit("mixed_count_target", self.mixed_count_target);
    visit("live_threshold_percent", self.live_threshold_percent);
    visit("max_old_percent", self.max_old_percent);
    visit("slot_time_percent", self.slot_time_percent);
    visit("worst_case_percent", self.worst_case_percent);
    visit("promote_in_place", self.promote_in_place);
    visit("tenure_early", self.tenure_early);
    visit("mark_in_pauses", self.mark_in_pauses);
    visit("copy_by_cards", self.copy_by_cards);
    visit("small_eden", self.small_eden);
  }
};

struct HeapState {
  std::int64_t time_ns = 0;
  std::int64_t capacity_bytes = 0;
  std::int64_t free_bytes = 0;  // within the capacity
  std::int64_t eden_bytes = 0;
  std::int64_t survivor_bytes = 0;
  std::int64_t old_bytes = 0;  // whole old and humongous regions
  std::int64_t logged_slots = 0;
  std::int64_t copied_cards = 0;  // dirty cards of arrays that were overwritten in bulk
  bool in_cycle = false;          // marking, or building the candidates' remembered sets
  std::int64_t candidates = 0;    // the number of remaining candidates

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("time_ns", self.time_ns);
    visit("capacity_bytes", self.capacity_bytes);
    visit("free_bytes", self.free_bytes);
    visit("eden_bytes", self.eden_bytes);
    visit("survivor_bytes", self.survivor_bytes);
    visit("old_bytes", self.old_bytes);
    visit("logged_slots", self.logged_slots);
    visit("copied_cards", self.copied_cards);
    visit("in_cycle", self.in_cycle);
    visit("candidates", self.candidates);
  }
};

struct OldRegion {
  std::int64_t index = 0;
  std::int64_t live_bytes = 0;
  std::int64_t incoming = 0;      // references from other regions
  std::int64_t predicted_ns = 0;  // in a decision only

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("index", self.index);
    visit("live_bytes", self.live_bytes);
    visit("incoming", self.incoming);
    visit("predicted_ns", self.predicted_ns);
  }
};

struct PlanInput {
  HeapState heap{};
  bool marking_requested = false;
  std::vector<OldRegion> offered{};  // the best remaining candidates, up to the limit for one pause

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("heap", self.heap);
    visit("marking_requested", self.marking_requested);
    visit("offered", self.offered);
  }
};

struct PausePlan {
  bool promote_in_place = false;  // make the young regions old as they are, without tracing
  bool start_marking = false;     // promotes everything, so that the snapshot has no young objects
  std::int64_t tenuring_threshold = 0;
  std::int64_t survivor_bytes = 0;
  std::vector<std::int64_t> old_regions{};
  std::string old_bound{};
  std::int64_t mark_until_ns = 0;  // assist a running cycle until the pause has lasted this long
  std::int64_t predicted_ns = 0;

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("promote_in_place", self.promote_in_place);
    visit("start_marking", self.start_marking);
    visit("tenuring_threshold", self.tenuring_threshold);
    visit("survivor_bytes", self.survivor_bytes);
    visit("old_regions", self.old_regions);
    visit("old_bound", self.old_bound);
    visit("mark_until_ns", self.mark_until_ns);
    visit("predicted_ns", self.predicted_ns);
  }
};

// Measurements of one pause. A member is zero if it does not apply to the pause.
struct Measurement {
  bool evacuated = false;
  bool promoted_in_place = false;
  bool ended_marking = false;  // a cleanup or a full collection
  std::int64_t duration_ns = 0;
  std::int64_t eden_bytes = 0;      // before
  std::int64_t survivor_bytes = 0;  // before
  std::int64_t eden_live_bytes = 0;
  std::int64_t survivor_live_bytes = 0;
  std::int64_t old_live_bytes = 0;
  std::int64_t promoted_bytes = 0;  // humongous objects that outlived the pause too
  std::int64_t objects = 0;         // copied
  std::int64_t references = 0;      // soft, weak, final and phantom
  std::int64_t logged_slots = 0;
  std::int64_t copied_cards = 0;     // dirty cards of arrays that were overwritten in bulk
  std::int64_t old_slots = 0;        // in the old regions' remembered sets
  std::int64_t live_slots = 0;       // the slots of both kinds that pointed into the collection set
  std::int64_t cycle_ns = 0;         // of a concurrent cycle that ended since the last pause
  std::vector<std::int64_t> ages{};  // bytes in the survivor regions afterwards, by age

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("evacuated", self.evacuated);
    visit("promoted_in_place", self.promoted_in_place);
    visit("ended_marking", self.ended_marking);
    visit("duration_ns", self.duration_ns);
    visit("eden_bytes", self.eden_bytes);
    visit("survivor_bytes", self.survivor_bytes);
    visit("eden_live_bytes", self.eden_live_bytes);
    visit("survivor_live_bytes", self.survivor_live_bytes);
    visit("old_live_bytes", self.old_live_bytes);
    visit("promoted_bytes", self.promoted_bytes);
    visit("objects", self.objects);
    visit("references", self.references);
    visit("logged_slots", self.logged_slots);
    visit("copied_cards", self.copied_cards);
    visit("old_slots", self.old_slots);
    visit("live_slots", self.live_slots);
    visit("cycle_ns", self.cycle_ns);
    visit("ages", self.ages);
  }
};

struct NextInput {
  Measurement pause{};
  HeapState heap{};  // afterwards

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("pause", self.pause);
    visit("heap", self.heap);
  }
};

struct NextPlan {
  std::int64_t eden_bytes = 0;
  std::string eden_bound{};
  std::int64_t marking_threshold_bytes = 0;  // of old and humongous regions
  std::int64_t slot_limit = 0;               // more store buffer entries trigger a pause
  std::int64_t card_limit = 0;               // beyond this many dirty cards, copies use the store buffer

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("eden_bytes", self.eden_bytes);
    visit("eden_bound", self.eden_bound);
    visit("marking_threshold_bytes", self.marking_threshold_bytes);
    visit("slot_limit", self.slot_limit);
    visit("card_limit", self.card_limit);
  }
};

struct CandidateInput {
  HeapState heap{};
  std::vector<OldRegion> regions{};

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("heap", self.heap);
    visit("regions", self.regions);
  }
};

struct CandidateChoice {
  std::vector<OldRegion> regions{};  // best first
  std::string bound{};

  template <class Self, class Visit>
  static void for_each_member(Self& self, Visit&& visit) {
    visit("regions", self.regions);
    visit("bound", self.bound);
  }
};

}  // namespace tessera::gc
