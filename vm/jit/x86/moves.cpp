// Moves between registers, stack slots and constants.
#include <algorithm>

#include "vm/jit/x86/emitter.h"

namespace tessera::vm::jit {

using namespace x86;

namespace {

constexpr Location kScratchVector = kFirstVector + 15;

Mem make_stack_operand(Location location) { return qword_ptr(rsp, 8 * (location - get_stack_location(0))); }

}  // namespace

std::size_t Emitter::find_first_move(int position) const {
  const std::vector<Move>& moves = allocation_.moves;
  return std::ranges::lower_bound(moves, position / kPositionsPerNode * Move::kPhaseCount, {}, &Move::sequence_number) -
         moves.begin();
}

void Emitter::emit_moves(int position) {
  const std::vector<Move>& moves = allocation_.moves;
  while (next_move_index_ < moves.size() &&
         moves[next_move_index_].sequence_number <= position / kPositionsPerNode * Move::kPhaseCount + Move::kOnExit) {
    const int sequence_number = moves[next_move_index_].sequence_number;
    while (next_move_index_ < moves.size() && moves[next_move_index_].sequence_number == sequence_number)
      pending_moves_.push_back(moves[next_move_index_++]);
    emit_parallel_move(pending_moves_);
  }
}

// Empties `moves`.
void Emitter::emit_parallel_move(std::vector<Move>& moves) {
  std::erase_if(moves, [](const Move& pending) { return pending.from == pending.to; });
  while (!moves.empty()) {
    const auto ready = std::ranges::find_if(
        moves, [&](const Move& pending) { return std::ranges::find(moves, pending.to, &Move::from) == moves.end(); });
    if (ready == moves.end()) {
      // Only cycles remain: breaks one with a scratch register.
      const Location blocked = moves[0].to;
      const bool needs_rax = std::ranges::any_of(
          moves, [](const Move& pending) { return !is_register(pending.to) || is_vector(pending.to); });
      const Location scratch = needs_rax ? kScratchVector : Location{kRax};
      emit_move(scratch, blocked);
      for (Move& pending : moves) pending.from = pending.from == blocked ? scratch : pending.from;
      continue;
    }
    if (ready->from != kNoLocation) {
      emit_move(ready->to, ready->from);
    } else {
      move_constant(ready->to, ready->value);
    }
    moves.erase(ready);
  }
}

// Preserves the flags. May clobber rax.
void Emitter::emit_move(Location to, Location from) {
  auto make_operand = [](Location location) -> asmjit::Operand {
    if (!is_register(location)) return make_stack_operand(location);
    return is_vector(location) ? asmjit::Operand(xmm(location - kFirstVector)) : gpq(location);
  };
  if (to == from) return;
  if (!is_register(to) && !is_register(from)) {
    emit_move(kRax, from);
    from = kRax;
  }
  const asmjit::InstId instruction = is_vector(to) && is_vector(from)   ? Inst::kIdVmovaps
                                     : is_vector(to) || is_vector(from) ? Inst::kIdVmovq
                                                                        : Inst::kIdMov;
  emit(instruction, make_operand(to), make_operand(from));
}

// Preserves the flags. May clobber rax.
void Emitter::move_constant(Location to, const Node* constant) {
  const std::int64_t bits = is_wide(constant->kind) || constant->kind == Kind::kRef
                                ? constant->value
                                : static_cast<std::uint32_t>(constant->value);
  if (is_vector(to) && bits == 0) {
    vxorps(xmm(to - kFirstVector), xmm(to - kFirstVector), xmm(to - kFirstVector));
  } else if (!is_register(to) && !constant->is_object_constant() && bits == static_cast<std::int32_t>(bits)) {
    mov(make_stack_operand(to), bits);
  } else {
    const Location general_register = is_register(to) && !is_vector(to) ? to : kRax;
    mov(gpq(general_register), bits);
    if (constant->is_object_constant()) mov(gpd(general_register), ptr(gpq(general_register)));
    emit_move(to, general_register);
  }
}

void Emitter::move_input(Location to, const Node* node, unsigned index) {
  if (node->inputs[index]->is_constant()) return move_constant(to, node->inputs[index]);
  emit_move(to, get_input_location(node, index));
}

}  // namespace tessera::vm::jit
