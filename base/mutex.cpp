#include "base/mutex.h"

#include <bit>
#include <format>

#include "base/fatal.h"

namespace tessera::base {

void fail_lock_order(LockRank rank) {
  report_fatal_error(std::format("acquiring LockRank {} while holding LockRank {}", static_cast<int>(rank),
                                 std::bit_width(held_lock_ranks) - 1));
}

}  // namespace tessera::base
