#include "regions/side_table.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <system_error>
#include <tuple>
#include <vector>

#include "base/mutex.h"

namespace tessera::regions {
namespace {

base::Mutex<base::LockRank::kSideTables> tables_lock;
std::vector<SideTable*>& tables = *new std::vector<SideTable*>;  // daemon threads outlive static destructors
double committed_fraction = 0;

}  // namespace

SideTable::SideTable(std::size_t bytes) : memory_(bytes, {}) {
  const std::lock_guard guard(tables_lock);
  if (!try_commit()) throw std::system_error(errno, std::generic_category());
  tables.push_back(this);
}

SideTable::~SideTable() {
  const std::lock_guard guard(tables_lock);
  std::erase(tables, this);
}

void SideTable::discard_contents() {
  std::ignore = Reservation::try_discard(memory_.data(), memory_.get_committed_bytes());
}

bool SideTable::try_commit() {
  return memory_.try_commit(static_cast<std::size_t>(std::ceil(memory_.size() * committed_fraction)));
}

bool SideTable::try_commit_all(std::size_t heap_bytes, std::size_t max_heap_bytes) {
  const std::lock_guard guard(tables_lock);
  committed_fraction = static_cast<double>(heap_bytes) / max_heap_bytes;
  return std::ranges::all_of(tables, &SideTable::try_commit);
}

}  // namespace tessera::regions
