// Register allocation: the location of each value at each position of the linearized graph.
//
// Node number n owns four positions. At 4n values move, at 4n+1 it reads its inputs, at 4n+2 it may call or deoptimize,
// and at 4n+3 it writes its result, possibly over an input. Constants have no location. The inputs and the result of a
// call or a phi may have any location; all others are in registers.
#pragma once

#include <climits>

#include "vm/jit/ir/graph.h"
#include "vm/jit/runtime/entries.h"

namespace tessera::vm::jit {

// A register's number, or kRegisterCount plus the number of a word above rsp.
using Location = int;
inline constexpr Location kNoLocation = -1;
constexpr bool is_register(Location location) { return location >= 0 && location < kRegisterCount; }
constexpr bool is_vector(Location location) { return location >= kFirstVector && location < kRegisterCount; }
constexpr Location get_stack_location(unsigned word_index) {
  return static_cast<Location>(kRegisterCount + word_index);
}

// rax, rdx and xmm15 are scratch, and r15 holds the thread.
inline constexpr std::uint32_t kGeneralRegisters = 0x7fea;
inline constexpr std::uint32_t kVectorRegisters = 0x7fff0000;
// rbx, rbp and r12 to r14 in leaf calls; other calls preserve none
inline constexpr std::uint32_t kCalleeSavedRegisters = 0x7028;

enum PositionOffset : int { kGap, kRead, kEffect, kWrite, kPositionsPerNode };
inline constexpr int kMaxPosition = INT_MAX;

struct LiveInterval;

// The part of a live interval from `start` until `end` that has one location.
struct SplitInterval {
  LiveInterval* parent;
  int start;
  int end;
  Location location = kNoLocation;  // also kNoLocation on the stack, until slots are assigned
  SplitInterval* next = nullptr;
  unsigned range_index = 0;  // the scan has passed all earlier ranges
};

struct LiveInterval {
  struct Range {
    int start;
    int end;
  };

  LiveInterval(Node* node, std::pmr::memory_resource* arena) : value(node), ranges(arena), use_positions(arena) {}

  Node* value;
  List<Range> ranges;
  List<int> use_positions;  // that need a register
  int definition = 0;
  SplitInterval* first_split = nullptr;
  LiveInterval* phi = nullptr;  // a phi that uses it
  Location hint = kNoLocation;
  Location spill_slot = kNoLocation;
  bool is_spilled_at_definition = false;  // spill_slot is valid throughout the interval, so eviction needs no store

  Location get_location(int position) const;
  int find_next_use(int position) const;      // at or after `position`, or kMaxPosition
  int find_previous_use(int position) const;  // before `position`, or -1
};

// The moves with the same sequence_number form one parallel move.
struct Move {
  enum Phase : int { kOnEntry, kPhiStore, kInGap, kEviction, kOnExit, kPhaseCount };

  int sequence_number;  // the node's number times kPhaseCount, plus the phase
  Location from;
  Location to;
  const Node* value;  // a constant if `from` is kNoLocation
};

struct ReferenceMap {
  std::uint16_t registers = 0;
  std::vector<std::uint32_t> words;
};

struct RegisterAllocation {
  // The graph has been laid out and lowered.
  RegisterAllocation(Graph& target_graph, unsigned outgoing_words);

  int get_position(const Node* node) const { return positions[node->id]; }
  int get_block_start(const Block* block) const { return block_starts[block->id]; }
  int get_block_end(const Block* block) const { return block_starts[block->id + 1]; }
  Block* get_block(int position) const { return block_of_node[position / kPositionsPerNode]; }
  Location get_location(const Node* value, int position) const {
    return intervals_by_id[value->id]->get_location(position);
  }

  template <class Visit>
  void for_each_live_in(const Block* block, Visit visit) const {
    for (unsigned word_index = 0; word_index < live_set_words; ++word_index) {
      for (std::uint64_t bits = live_in[block->id * live_set_words + word_index]; bits != 0; bits &= bits - 1) {
        visit(*intervals[word_index * 64 + std::countr_zero(bits)]);
      }
    }
  }

  Graph& graph;
  unsigned frame_words;

  // From build_intervals.
  std::vector<int> positions;                  // by node id
  std::vector<LiveInterval*> intervals_by_id;  // by node id
  std::vector<LiveInterval*> intervals;
  std::vector<int> block_starts;
  std::vector<Block*> block_of_node;
  std::vector<int> call_positions, leaf_call_positions, safepoint_positions;  // their kEffect positions
  unsigned live_set_words = 0;
  std::vector<std::uint64_t> live_in;  // for each block, a bit for each of `intervals`

  // From resolve_data_flow.
  std::vector<Move> moves;                   // by sequence_number
  std::vector<ReferenceMap> reference_maps;  // one for each of `safepoint_positions`
};

// Moves the blocks that rarely run to the end.
void lay_out_blocks(Graph& graph);

void build_intervals(RegisterAllocation& allocation);
void run_linear_scan(RegisterAllocation& allocation);
// Assigns stack slots, connects the split intervals with moves and builds the reference map of each safepoint.
void resolve_data_flow(RegisterAllocation& allocation);

}  // namespace tessera::vm::jit
