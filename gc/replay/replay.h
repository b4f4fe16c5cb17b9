// Runs a G1 policy over the inputs that an event log recorded.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>

namespace tessera::gc {

struct ReplaySummary {
  std::size_t decision_count = 0;
  std::size_t mismatch_count = 0;
};

// Writes one line per decision, with the recorded and the replayed choice, and then the totals. An empty `policy_name`
// selects the recorded policy. Throws std::runtime_error.
ReplaySummary replay_event_log(std::istream& log, std::string policy_name, std::ostream& out);

}  // namespace tessera::gc
