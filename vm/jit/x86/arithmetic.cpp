// Tests and pure operations.
#include "vm/jit/x86/emitter.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm::jit {

using namespace x86;

namespace {

// 0, which is no class's id, until the Object[] class exists.
std::uint32_t get_object_array_class_id() {
  const Class* type = object_class.get_if_loaded()->array_class.load(std::memory_order_acquire);
  return type != nullptr ? static_cast<std::uint32_t>(type->id) : 0;
}

}  // namespace

CondCode Emitter::compare_integers(const Node* node) {
  using enum CondCode;
  constexpr CondCode kCodes[] = {kE, kNE, kL, kGE, kG, kLE, kB, kAE, kA, kBE};
  if (node->inputs[1]->is_constant(0)) {
    test(get_input(node, 0), get_input(node, 0));
  } else {
    emit(Inst::kIdCmp, get_input(node, 0), get_operand(node, 1));
  }
  return kCodes[static_cast<unsigned>(node->condition)];
}

void Emitter::emit_conditional_jump(const Node* node, bool outcome, const Label& target) {
  const Test jump_test = outcome ? Test::from_node(node) : Test::from_node(node).to_negated();
  if (jump_test.is_type_test()) return emit_type_test_jump(node, jump_test.condition, target);
  if (is_floating(jump_test.left->kind)) return emit_float_jump(node, jump_test.condition, target);
  const CondCode condition_code = compare_integers(node);
  j(outcome ? condition_code : negateCond(condition_code), target);
}

// An unordered comparison sets the zero, parity and carry flags.
void Emitter::emit_float_jump(const Node* node, Condition condition, const Label& target) {
  using enum Condition;
  const bool is_commuted =
      condition == kLess || condition == kLessEqual || condition == kAbove || condition == kAboveEqual;
  emit(node->inputs[0]->kind == Kind::kFloat ? Inst::kIdVucomiss : Inst::kIdVucomisd,
       get_vector_input(node, is_commuted ? 1 : 0), get_vector_input(node, is_commuted ? 0 : 1));
  if (condition == kEqual) {
    const Label unordered = newLabel();
    short_().jp(unordered);
    je(target);
    bind(unordered);
  } else if (condition == kNotEqual) {
    jp(target);
    jne(target);
  } else if (condition < kBelow) {
    j(condition == kLess || condition == kGreater ? CondCode::kA : CondCode::kAE, target);
  } else {
    j(condition == kBelow || condition == kAbove ? CondCode::kB : CondCode::kBE, target);
  }
}

void Emitter::emit_type_test_jump(const Node* node, Condition condition, const Label& target) {
  const bool jumps_on_match = static_cast<unsigned>(condition) % 2 == 0;
  const Gp object = get_input(node, 0);
  const Node* class_operand = node->inputs[1];
  const Label done = newLabel();
  if (!node->has_flag(Node::kLeftNonNull)) {
    test(object, object);
    jz((condition >= Condition::kCastable) == jumps_on_match ? target : done);
  }
  if (class_operand->is_op(Opcode::kClass) && class_operand->has_flag(Node::kExact)) {
    load_class_id(eax, object);
    cmp(eax, class_operand->value);
  } else if (class_operand->is_op(Opcode::kClass) && class_operand->index < static_cast<int>(Class::kDisplaySize)) {
    load_class(object);
    move_address(rdx, class_operand->klass);
    cmp(rdx, ptr(rax, offsetof(Class, display) + 8 * class_operand->index));
  } else {
    // Fast path without a call: an Object[] accepts any element, and an object often has exactly the tested class.
    const Label compared = newLabel();
    load_class_id(eax, object);
    if (condition >= Condition::kStorable) {
      load_class_id(edx, get_input(node, 1));
      cmp(edx, get_object_array_class_id());
      short_().je(compared);
      or_(edx, kComponentTypeBit);
    } else {
      if (class_operand->is_op(Opcode::kClass)) {
        mov(edx, class_operand->value);
      } else {
        mov(edx, ptr(get_input(node, 1), offsetof(Class, id)));
      }
      cmp(eax, edx);
      short_().je(compared);
    }
    call_stub(get_stubs().test_subtype);
    bind(compared);
  }
  j(jumps_on_match ? CondCode::kE : CondCode::kNE, target);
  bind(done);
}

void Emitter::emit_select(const Node* node) {
  const Location to = get_result_location(node);
  if (Test::from_node(node).is_type_test() || is_floating(node->inputs[0]->kind) || is_floating(node->kind)) {
    const Label if_true = newLabel();
    const Label done = newLabel();
    emit_conditional_jump(node, true, if_true);
    move_input(to, node, 3);
    short_().jmp(done);
    bind(if_true);
    move_input(to, node, 2);
    bind(done);
  } else if (node->kind != Kind::kRef && node->inputs[2]->is_constant(1) && node->inputs[3]->is_constant(0)) {
    set(compare_integers(node), al);
    movzx(get_result(node).r32(), al);
  } else {
    const CondCode if_true = compare_integers(node);
    const unsigned cmov_index = get_input_location(node, 2) == to ? 3 : 2;
    const Location from =
        node->inputs[cmov_index]->is_constant() ? Location{kRdx} : get_input_location(node, cmov_index);
    move_input(from, node, cmov_index);
    move_input(to, node, cmov_index == 2 ? 3 : 2);
    cmov(cmov_index == 2 ? if_true : negateCond(if_true), gpq(to), gpq(from));
  }
}

void Emitter::emit_comparison(const Node* node) {
  const Kind kind = node->inputs[0]->kind;
  if (is_integral(kind)) {
    cmp(get_input(node, 0), get_input(node, 1));
    setg(al);
    setl(dl);
  } else {
    // Unordered counts as below, so the operands are exchanged where it must count as greater.
    const unsigned first_index = node->value < 0 ? 0 : 1;
    emit(kind == Kind::kFloat ? Inst::kIdVucomiss : Inst::kIdVucomisd, get_vector_input(node, first_index),
         get_vector_input(node, 1 - first_index));
    seta(first_index == 0 ? al : dl);
    setb(first_index == 0 ? dl : al);
  }
  sub(al, dl);
  movsx(get_result(node), al);
}

void Emitter::emit_integer_operation(const Node* node) {
  using enum Opcode;
  const Gp to = get_result(node);
  const Gp from = get_input(node, 0);
  switch (node->op) {
    case kAdd:
      if (to == from) return emit_two_operand_instruction(node, Inst::kIdAdd);
      lea(to, node->inputs[1]->is_constant() ? ptr(from.r64(), node->inputs[1]->value)
                                             : ptr(from.r64(), get_input(node, 1).r64()));
      return;
    case kMul:
      if (!node->inputs[1]->is_constant()) return emit_two_operand_instruction(node, Inst::kIdImul);
      imul(to, from, node->inputs[1]->value);
      return;
    case kSub: return emit_two_operand_instruction(node, Inst::kIdSub);
    case kAnd: return emit_two_operand_instruction(node, Inst::kIdAnd);
    case kOr: return emit_two_operand_instruction(node, Inst::kIdOr);
    case kXor: return emit_two_operand_instruction(node, Inst::kIdXor);
    case kShl: return emit_shift(node, Inst::kIdShl, Inst::kIdShlx);
    case kShr: return emit_shift(node, Inst::kIdSar, Inst::kIdSarx);
    case kUshr: return emit_shift(node, Inst::kIdShr, Inst::kIdShrx);
    case kDiv:
    case kRem: return emit_division(node);
    case kMulHigh:
      mov(rax, from);
      imul(rdx, rax, get_input(node, 1));
      mov(to, rdx);
      return;
    case kLeadingZeros: lzcnt(resize_register(to, node->inputs[0]->kind), from); return;
    case kTrailingZeros: tzcnt(resize_register(to, node->inputs[0]->kind), from); return;
    case kBitCount: popcnt(resize_register(to, node->inputs[0]->kind), from); return;
    default:
      move_input(get_result_location(node), node, 0);
      emit(node->is_op(kNeg) ? Inst::kIdNeg : Inst::kIdBswap, to);
  }
}

void Emitter::emit_two_operand_instruction(const Node* node, asmjit::InstId instruction) {
  const Location to = get_result_location(node);
  if (to != get_input_location(node, 1) || to == get_input_location(node, 0)) {
    move_input(to, node, 0);
    emit(instruction, get_result(node), get_operand(node, 1));
  } else if (!node->is_op(Opcode::kSub)) {
    emit(instruction, get_result(node), get_input(node, 0));
  } else {
    neg(get_result(node));
    add(get_result(node), get_input(node, 0));
  }
}

void Emitter::emit_shift(const Node* node, asmjit::InstId by_constant, asmjit::InstId by_register) {
  if (node->inputs[1]->is_constant()) {
    move_input(get_result_location(node), node, 0);
    emit(by_constant, get_result(node), node->inputs[1]->value & (node->kind == Kind::kLong ? 63 : 31));
  } else {
    emit(by_register, get_result(node), get_input(node, 0), resize_register(get_input(node, 1), node->kind));
  }
}

// idiv would fault on the smallest value divided by -1.
void Emitter::emit_division(const Node* node) {
  const Gp quotient = resize_register(rax, node->kind);
  const Gp remainder = resize_register(rdx, node->kind);
  const Label done = newLabel();
  mov(quotient, get_input(node, 0));
  cmp(get_input(node, 1), -1);
  je(add_slow_path(done, [this, quotient] {
    neg(quotient);
    xor_(edx, edx);
  }));
  emit(node->kind == Kind::kLong ? Inst::kIdCqo : Inst::kIdCdq, remainder, quotient);
  idiv(remainder, quotient, get_input(node, 1));
  bind(done);
  mov(get_result(node), node->is_op(Opcode::kDiv) ? quotient : remainder);
}

void Emitter::emit_float_operation(const Node* node) {
  using enum Opcode;
  const bool is_float = node->kind == Kind::kFloat;
  const Xmm to = get_vector_result(node);
  const Xmm from = get_vector_input(node, 0);
  auto emit_binary = [&](asmjit::InstId for_float, asmjit::InstId for_double) {
    emit(is_float ? for_float : for_double, to, from, get_vector_input(node, 1));
  };
  switch (node->op) {
    case kAdd: return emit_binary(Inst::kIdVaddss, Inst::kIdVaddsd);
    case kSub: return emit_binary(Inst::kIdVsubss, Inst::kIdVsubsd);
    case kMul: return emit_binary(Inst::kIdVmulss, Inst::kIdVmulsd);
    case kDiv: return emit_binary(Inst::kIdVdivss, Inst::kIdVdivsd);
    case kSqrt: vsqrtsd(to, from, from); return;
    case kRound: vroundsd(to, from, from, node->value); return;
    default:
      mov(rax, 1ULL << (is_float ? 31 : 63));
      vmovq(xmm15, rax);
      emit(node->is_op(kNeg) ? Inst::kIdVxorpd : Inst::kIdVandnpd, to, xmm15, from);
  }
}

void Emitter::emit_conversion(const Node* node) {
  const Kind from = node->inputs[0]->kind;
  const bool to_float = node->kind == Kind::kFloat;
  if (is_floating(node->kind)) {
    vxorps(xmm15, xmm15, xmm15);  // supplies the upper bits
    if (is_floating(from)) {
      emit(to_float ? Inst::kIdVcvtsd2ss : Inst::kIdVcvtss2sd, get_vector_result(node), xmm15,
           get_vector_input(node, 0));
    } else {
      emit(to_float ? Inst::kIdVcvtsi2ss : Inst::kIdVcvtsi2sd, get_vector_result(node), xmm15, get_input(node, 0));
    }
  } else if (from == Kind::kInt) {
    movsxd(get_result(node), get_input(node, 0));
  } else if (from == Kind::kLong) {
    mov(get_result(node), get_input(node, 0).r32());
  } else {
    // The instruction returns the minimum integer for NaN and for values out of range.
    const Label done = newLabel();
    emit(from == Kind::kFloat ? Inst::kIdVcvttss2si : Inst::kIdVcvttsd2si, get_result(node), get_vector_input(node, 0));
    cmp(get_result(node), 1);
    jo(add_slow_path(done, [this, node, from] {
      const Gp zero = resize_register(rax, node->kind);
      lea(resize_register(rdx, node->kind), ptr(get_result(node).r64(), -1));
      xor_(eax, eax);
      vxorps(xmm15, xmm15, xmm15);
      emit(from == Kind::kFloat ? Inst::kIdVucomiss : Inst::kIdVucomisd, get_vector_input(node, 0), xmm15);
      cmova(get_result(node), resize_register(rdx, node->kind));
      cmovp(get_result(node), zero);
    }));
    bind(done);
  }
}

void Emitter::emit_narrowing(const Node* node) {
  const Gp from = get_input(node, 0);
  switch (node->type) {
    case Type::kByte: movsx(get_result(node), from.r8()); return;
    case Type::kChar: movzx(get_result(node), from.r16()); return;
    case Type::kShort: movsx(get_result(node), from.r16()); return;
    default: move_input(get_result_location(node), node, 0); and_(get_result(node), 1);
  }
}

}  // namespace tessera::vm::jit
