#include <gtest/gtest.h>
#include <sys/mman.h>

#include "regions/card_table.h"
#include "regions/region_table.h"

namespace tessera::regions {
namespace {

constexpr RegionTable::Options kEightRegions{.region_bytes = kMiB, .max_bytes = 8 * kMiB, .initial_bytes = 2 * kMiB};

TEST(RegionTable, AllocatesTheLowestRegionAndUpdatesListsTotalsAndStates) {
  RegionTable table(kEightRegions);
  Region& eden = *table.allocate_region(RegionKind::kEden);
  Region& old = *table.allocate_region(RegionKind::kOld);
  table.set_top(eden, eden.bottom + 64);
  EXPECT_EQ(&table.get_region(old.end - 1), &old);
  EXPECT_EQ(get_address_state(eden.end - 1), kYoung);
  EXPECT_EQ(table.get_young_bytes(), 64U);

  table.set_region_kind(eden, RegionKind::kOld);
  EXPECT_EQ(get_address_state(eden.bottom), 0);
  EXPECT_EQ(table.list(RegionKind::kOld).size(), 2U);
  EXPECT_EQ(table.get_used_bytes(RegionKind::kOld), 64U);
  table.release_region(eden);
  EXPECT_EQ(table.get_used_bytes(RegionKind::kOld), 0U);
  EXPECT_EQ(table.allocate_region(RegionKind::kSurvivor), &eden);
}

TEST(RegionTable, FindsAdjacentRegionsForAHumongousObject) {
  RegionTable table(kEightRegions);
  for (int count = 0; count < 4; ++count) table.allocate_region(RegionKind::kOld);
  table.release_region(table.get_regions()[1]);
  EXPECT_EQ(table.allocate_humongous_regions(5 * kMiB), nullptr);
  Region& start = *table.allocate_humongous_regions(2 * kMiB + 8);
  EXPECT_EQ(start.index, 4U);
  EXPECT_EQ(table.get_regions()[6].kind, RegionKind::kHumongousTail);
  EXPECT_EQ(table.get_humongous_range(start).size(), 2 * kMiB + 8);
  EXPECT_EQ(table.get_capacity_bytes(), 6 * kMiB);
  EXPECT_EQ(table.release_region(start).size(), 3 * kMiB);
  EXPECT_EQ(table.get_humongous_bytes(), 0U);
}

TEST(RegionTable, DiscardsMemoryBeyondTheCapacity) {
  RegionTable table(kEightRegions);
  Region& start = *table.allocate_humongous_regions(3 * kMiB);
  std::byte* const last_region_bottom = table.get_regions()[2].bottom;
  *last_region_bottom = std::byte{1};
  table.release_region(start);
  EXPECT_FALSE(table.discard_next_region());
  table.set_capacity(2 * kMiB);
  EXPECT_TRUE(table.discard_next_region());
  EXPECT_FALSE(table.discard_next_region());
  EXPECT_EQ(*last_region_bottom, std::byte{0});
}

TEST(RegionTable, DoesNotAssumeThatLockedOrFilledRegionsAreZero) {
  RegionTable table({.region_bytes = kMinRegionBytes, .max_bytes = 8 * kMiB, .initial_bytes = 2 * kMiB});
  // As a compaction does.
  table.make_humongous(table.get_regions()[0], kMinRegionBytes + 8);
  EXPECT_FALSE(table.get_regions()[0].is_zeroed || table.get_regions()[1].is_zeroed);

  Region& locked = *table.allocate_region(RegionKind::kEden);
  EXPECT_TRUE(locked.is_zeroed);
  ASSERT_EQ(mlock(locked.bottom, kPageBytes), 0);
  table.release_region(locked);
  table.set_capacity(0);
  EXPECT_TRUE(table.discard_next_region());
  EXPECT_FALSE(locked.is_zeroed);
}

TEST(RegionTable, StartsAboveAMappingThatOccupiesTheLowestAddress) {
  const Reservation existing_mapping(kMiB, {.alignment = RegionTable::kHeapAlignment, .limit = kAddressLimit});
  RegionTable table(kEightRegions);
  EXPECT_GT(table.get_heap_range().start, existing_mapping.data());
  Region& region = *table.allocate_region(RegionKind::kEden);
  EXPECT_EQ(&table.get_region(region.end - 1), &region);
}

TEST(RememberedSet, AnEntryGoesStaleWhenItsRegionIsFreed) {
  RegionTable table(kEightRegions);
  Region& region = *table.allocate_region(RegionKind::kOld);
  const RememberedSlot stale_slot(region.bottom + 12, table.epoch());
  EXPECT_EQ(stale_slot.get_address(), region.bottom + 12);
  EXPECT_TRUE(table.is_slot_valid(stale_slot));
  table.release_region(region);
  table.advance_epoch();
  table.allocate_region(RegionKind::kOld);
  EXPECT_FALSE(table.is_slot_valid(stale_slot));
  EXPECT_TRUE(table.is_slot_valid({region.bottom + 12, table.epoch()}));
}

TEST(RememberedSet, SplicesSetsAndReusesChunks) {
  std::size_t peak_bytes = 0;
  for (int round = 0; round < 2; ++round) {
    peak_bytes = RememberedSet::get_peak_bytes();
    RememberedSet sets[2];
    for (Epoch epoch = 0; epoch < 1000; ++epoch)
      sets[epoch % 2].add({reinterpret_cast<void*>(kAddressLimit - 4), epoch});
    sets[0].splice_from(sets[1]);
    std::size_t sum = 0;
    sets[0].for_each_entry([&](RememberedSlot slot) { sum += slot.get_epoch(); });
    EXPECT_EQ(sum, 999U * 1000 / 2);
    EXPECT_TRUE(sets[1].empty());
  }
  EXPECT_EQ(RememberedSet::get_peak_bytes(), peak_bytes);
}

TEST(Bitmap, ClaimsOnceAndFindsWithinBounds) {
  Bitmap bits(1024, 2048);
  EXPECT_TRUE(bits.try_set_bit(1300));
  EXPECT_FALSE(bits.try_set_bit(1300));
  EXPECT_EQ(bits.find_next_set_bit(1024, 2048), 1300U);
  EXPECT_EQ(bits.find_next_set_bit(1024, 1290), 1290U);
  EXPECT_EQ(bits.find_next_set_bit(1301, 2048), 2048U);
  bits.clear_range(1280, 1344);
  EXPECT_FALSE(bits.test_bit(1300));
}

TEST(CardTable, VisitsDirtyCardsUpToTheEndOfTheBlock) {
  const RegionTable table(kEightRegions);
  const CardTable cards(table.get_heap_range());
  std::byte* const bottom = table.get_regions()[1].bottom;
  for (const std::size_t offset : {700, 5125, 5700}) cards.mark_dirty(bottom + offset);
  std::vector<std::pair<std::ptrdiff_t, std::size_t>> visited_cards;
  cards.for_each_dirty_card({bottom, bottom + 5200}, [&](std::uint8_t&, Block card) {
    visited_cards.emplace_back(card.start - bottom, card.size());
  });
  EXPECT_EQ(visited_cards, (decltype(visited_cards){{512, 512}, {5120, 80}}));
}

}  // namespace
}  // namespace tessera::regions
