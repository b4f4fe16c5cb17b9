#include "vm/interpreter/translation/translator.h"

#include <format>

#include "vm/bytecode/type_flow.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/interpreter/translation/operand_stack.h"
#include "vm/runtime/compiler_upcalls.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/metaspace.h"

namespace tessera::vm {
namespace {

using handlers::Comparison;
using handlers::Condition;

// One scratch slot for swap, and one for the unused result of a void call.
constexpr unsigned kScratchSlotCount = 2;

class Translator {
 public:
  explicit Translator(const Method& method, int resume_bci = -1)
      : method_(method),
        pool_(method.holder->pool),
        flow_(build_control_flow(method)),
        builder_(flow_.blocks.size(), method.bytecode.size()),
        stack_start_(method.max_locals + (method.flags.is_synchronized() ? 1 : 0)),
        slot_count_(stack_start_ + method.max_stack + kScratchSlotCount),
        stack_(builder_, stack_start_),
        reference_map_(slot_count_ / 32 + 1),
        locals_map_(reference_map_.size()),
        is_tracing_(handlers::is_traced(method)),
        is_profiling_(jit::is_enabled() && !flow_.has_subroutines && !is_tracing_),
        resume_bci_(resume_bci) {
    if (slot_count_ > UINT16_MAX)
      throw BadClassFile{std::format("{} needs {} frame slots, which exceeds 65535", method.format_name(), slot_count_),
                         "VerifyError"};
    std::vector<SlotTypes> block_entry_types = infer_types(method, flow_);
    emit_prologue();
    for (block_index_ = 0; block_index_ < flow_.blocks.size(); ++block_index_)
      translate_block(std::move(block_entry_types[block_index_]));
    builder_.start_block(block_index_);
  }

  Code* build_code(Arena& arena) {
    Code* code = builder_.build_code(arena, method_, flow_);
    code->slot_count = slot_count_;
    code->stack_start = stack_start_;
    return code;
  }

  const ResumePoint* create_resume_point(Arena& arena, const ResumePoint* next) const {
    return &(*arena.make_object<ResumePoint>() = {resume_bci_, resume_offset_, arena.copy_range(resume_copies_), next});
  }

 private:
  const BasicBlock& get_block() const { return flow_.blocks[block_index_]; }
  unsigned get_monitor_slot() const { return method_.max_locals; }

  void emit_prologue() {
    types_ = compute_entry_types(method_);
    update_locals_map(0, method_.max_locals);
    if (is_profiling_) emit_counter(handlers::count_entry, jit::get_entry_report_period());
    if (!method_.flags.is_synchronized()) return;
    if (method_.is_static()) {
      builder_.emit_instruction<WideInstruction>(handlers::load_root, get_monitor_slot()).root =
          method_.holder->mirror_slot;
    } else {
      builder_.emit_instruction(handlers::execute_move, get_monitor_slot(), 0);
    }
    has_monitor_ = true;
    emit_with_site(Site::kPlain, handlers::execute_monitorenter, 0, get_monitor_slot());
  }

  void emit_counter(Handler handler, std::uint32_t period = 1) {
    emit_with_site(Site::kCount, handler, (period - 1) & UINT16_MAX, (period - 1) >> 16);
  }

  void translate_block(SlotTypes entry) {
    builder_.start_block(block_index_);
    types_ = std::move(entry);
    update_locals_map(0, method_.max_locals);
    stack_.set_depth(0);
    stack_.set_depth(types_.slots.size() - method_.max_locals);
    for (int bci = get_block().start_bci; bci < get_block().end_bci; bci = next_bci_) {
      bytecode_ = decode_bytecode(method_.bytecode, bci);
      next_bci_ = bytecode_.next_bci;
      if (bci == resume_bci_) record_resume_point();
      if (is_profiling_ && bci == get_block().start_bci && get_block().is_loop_header) {
        emit_counter(handlers::count_loop, jit::get_loop_report_period());
      } else if (is_profiling_ && bci == get_block().start_bci && block_index_ > 0) {
        emit_counter(handlers::count_block);
      }
      if (is_tracing_) {
        stack_.materialize_operands(0, stack_.size());
        emit_with_site(Site::kPlain, handlers::trace_bytecode, bci == 0 && !get_block().is_loop_header);
      }
      translate_bytecode();
    }
    if (bytecode_.can_fall_through()) emit_goto(get_block().successors.back());
  }

  void record_resume_point() {
    resume_offset_ = builder_.get_offset();
    for (unsigned position = 0; position < stack_.size(); ++position) {
      if (stack_[position].kind == Operand::kCopy) resume_copies_.push_back({position, stack_[position].slot});
    }
  }

  void translate_bytecode() {
    if (is_shuffle(bytecode_.op)) {
      stack_.apply_shuffle(bytecode_.op);
      types_.apply_bytecode(method_, bytecode_);
      return;
    }
    StackEffect effect = compute_stack_effect(pool_, bytecode_);
    operand_base_ = stack_.size() - effect.popped_slot_count;
    pushed_operand_ = {};
    fused_bytecode_.reset();
    emit_instructions();
    stack_.set_depth(operand_base_);
    types_.apply_bytecode(bytecode_, effect);
    if (fused_bytecode_) {
      // The next bytecode was fused and consumes the result.
      bytecode_ = *fused_bytecode_;
      next_bci_ = bytecode_.next_bci;
      types_.apply_bytecode(method_, bytecode_);
    } else {
      stack_.push_operand(pushed_operand_, effect.pushed_type);
    }
    if (bytecode_.is_store()) update_locals_map(bytecode_.operand, get_type_slot_count(bytecode_.get_local_type()));
  }

  void update_locals_map(unsigned first_local, unsigned local_count) {
    for (unsigned local = first_local; local < first_local + local_count; ++local) {
      std::uint32_t& word = locals_map_[local / 32];
      word = (word & ~(1U << local % 32)) | std::uint32_t{types_.slots[local] == 'L'} << local % 32;
    }
  }

  void emit_instructions() {
    Op op = bytecode_.op;
    if (bytecode_.is_load()) {
      pushed_operand_ = {Operand::kCopy, static_cast<std::uint16_t>(bytecode_.operand)};
    } else if (bytecode_.is_store()) {
      stack_.materialize_local_copies(bytecode_.operand, bytecode_.get_local_type(), operand_base_);
      stack_.emit_copy(bytecode_.operand, stack_[operand_base_], operand_base_);
    } else if (op <= Op::kLdc) {
      translate_constant();
    } else if (op <= Op::kSaload) {
      emit_with_site(Site::kPlain, handlers::select_array_handler(op), select_result_slot(), get_operand_slot(0),
                     get_operand_slot(1));
    } else if (op <= Op::kSastore) {
      if (op == Op::kAastore) emit_type_profile(2);
      emit_with_site(Site::kPlain, handlers::select_array_handler(op), get_operand_slot(2), get_operand_slot(0),
                     get_operand_slot(1));
    } else if (op <= Op::kDcmpg) {
      emit_arithmetic();
    } else if (bytecode_.is_conditional()) {
      emit_conditional();
    } else if (op <= Op::kRet) {
      emit_goto(get_block().successors[0]);
    } else if (bytecode_.is_switch()) {
      emit_switch();
    } else if (bytecode_.is_return()) {
      emit_return();
    } else if (bytecode_.is_invoke()) {
      emit_call();
    } else {
      emit_object_instruction();
    }
  }

  unsigned get_operand_slot(unsigned index) { return stack_.get_source_slot(operand_base_ + index); }

  std::optional<Bytecode> peek_next_bytecode() const {
    return next_bci_ < get_block().end_bci && !is_tracing_ ? std::optional(decode_bytecode(method_.bytecode, next_bci_))
                                                           : std::nullopt;
  }

  // The destination slot of the result: a local, if the next bytecode would store the result there.
  unsigned select_result_slot() {
    auto may_store = [](Op op) { return is_between(op, Op::kIstore, Op::kAstore3) || op == Op::kWide; };
    if (next_bci_ >= get_block().end_bci || !may_store(static_cast<Op>(method_.bytecode[next_bci_])))
      return stack_.get_home_slot(operand_base_);
    std::optional<Bytecode> store = peek_next_bytecode();
    if (!store || !store->is_store()) return stack_.get_home_slot(operand_base_);
    stack_.materialize_local_copies(store->operand, store->get_local_type(), operand_base_);
    fused_bytecode_ = store;
    return store->operand;
  }

  template <class Form = Instruction>
  Form& emit_with_site(Site::Kind kind, Handler handler, unsigned a = 0, unsigned b = 0, unsigned c = 0,
                       std::size_t extra_bytes = 0) {
    reference_map_ = locals_map_;
    auto mark_reference = [&](unsigned slot) { reference_map_[slot / 32] |= 1U << slot % 32; };
    if (has_monitor_) mark_reference(get_monitor_slot());
    const char* stack_types = types_.slots.data() + method_.max_locals;
    for (unsigned position = 0, depth = stack_.size(); position < depth; ++position) {
      if (stack_[position].kind == Operand::kMaterialized && stack_types[position] == 'L')
        mark_reference(stack_.get_home_slot(position));
    }
    auto arguments_start =
        static_cast<std::uint16_t>(kind == Site::kCall ? stack_.get_home_slot(operand_base_) : slot_count_);
    builder_.add_site({0, 0, static_cast<std::uint16_t>(bytecode_.bci), arguments_start, kind}, reference_map_);
    return builder_.emit_instruction<Form>(handler, a, b, static_cast<std::int32_t>(c), extra_bytes);
  }

  void emit_type_profile(unsigned index) {
    if (is_profiling_)
      emit_with_site<TypeProfileInstruction>(Site::kTypeProfile, handlers::profile_type, 0, get_operand_slot(index));
  }

  void translate_constant() {
    Op op = bytecode_.op;
    if (op == Op::kLdc) {
      Tag tag = pool_.get_tag(bytecode_.operand);
      if (tag > Tag::kDouble) {
        emit_with_site<WideInstruction>(Site::kLinked, handlers::link_instruction, select_result_slot());
      } else {
        pushed_operand_ = {tag >= Tag::kLong ? Operand::kWideConstant : Operand::kConstant, 0,
                           pool_.get_number(bytecode_.operand)};
      }
    } else if (is_between(op, Op::kLconst0, Op::kLconst1)) {
      pushed_operand_ = {Operand::kWideConstant, 0, std::int64_t{op - Op::kLconst0}};
    } else if (is_between(op, Op::kFconst0, Op::kFconst2)) {
      pushed_operand_ = {Operand::kConstant, 0, static_cast<float>(op - Op::kFconst0)};
    } else if (is_between(op, Op::kDconst0, Op::kDconst1)) {
      pushed_operand_ = {Operand::kWideConstant, 0, static_cast<double>(op - Op::kDconst0)};
    } else {
      pushed_operand_ = {Operand::kConstant, 0, bytecode_.operand};
    }
  }

  void emit_arithmetic() {
    Op op = bytecode_.op;
    if (op == Op::kIinc) {
      stack_.materialize_local_copies(bytecode_.operand, Type::kInt, operand_base_);
      builder_.emit_instruction(handlers::select_immediate_handler(Op::kIadd), bytecode_.operand, bytecode_.operand,
                                bytecode_.second_operand);
      return;
    }
    if (op == Op::kLcmp) {
      if (std::optional<Bytecode> branch = peek_next_bytecode();
          branch && is_between(branch->op, Op::kIfeq, Op::kIfle)) {
        fused_bytecode_ = branch;
        emit_branch(Comparison::kLongs, branch->op - Op::kIfeq, get_operand_slot(0), get_operand_slot(2));
        return;
      }
    }
    std::string_view input_types = get_op_info(op).get_popped_types();
    unsigned second_operand_index = get_type_slot_count(static_cast<Type>(input_types[0]));
    bool is_division = op == Op::kIdiv || op == Op::kLdiv || op == Op::kIrem || op == Op::kLrem;
    Handler immediate_handler = handlers::select_immediate_handler(op);
    std::optional<std::int32_t> immediate =
        immediate_handler ? stack_.find_int32_constant(operand_base_ + second_operand_index) : std::nullopt;
    if (immediate && !(is_division && *immediate == 0)) {
      builder_.emit_instruction(immediate_handler, select_result_slot(), get_operand_slot(0), *immediate);
    } else if (is_division) {
      emit_with_site(Site::kPlain, handlers::select_arithmetic_handler(op), select_result_slot(), get_operand_slot(0),
                     get_operand_slot(second_operand_index));
    } else {
      builder_.emit_instruction(handlers::select_arithmetic_handler(op), select_result_slot(), get_operand_slot(0),
                                input_types.size() == 2 ? get_operand_slot(second_operand_index) : 0);
    }
  }

  void emit_conditional() {
    Op op = bytecode_.op;
    if (op <= Op::kIfle || op >= Op::kIfnull) {
      emit_branch(Comparison::kIntAndImmediate, op - (op <= Op::kIfle ? Op::kIfeq : Op::kIfnull), get_operand_slot(0),
                  0);
      return;
    }
    int condition = (op - Op::kIfIcmpeq) % 6;
    if (auto immediate = stack_.find_int32_constant(operand_base_ + 1);
        immediate && *immediate == std::int16_t(*immediate)) {
      emit_branch(Comparison::kIntAndImmediate, condition, get_operand_slot(0), *immediate);
    } else {
      emit_branch(Comparison::kInts, condition, get_operand_slot(0), get_operand_slot(1));
    }
  }

  void emit_branch(Comparison comparison, int condition, unsigned lhs, unsigned rhs) {
    stack_.materialize_operands(0, operand_base_);
    unsigned target = get_block().successors[0];
    emit_jump(target,
              handlers::select_branch_handler(comparison, static_cast<Condition>(condition), target <= block_index_),
              lhs, rhs);
  }

  void emit_goto(unsigned target) {
    stack_.materialize_operands(0, stack_.size());
    if (target != block_index_ + 1) emit_jump(target, handlers::select_jump_handler(target <= block_index_));
  }

  void emit_jump(unsigned target, Handler handler, unsigned a = 0, unsigned b = 0) {
    Instruction& jump =
        target <= block_index_ ? emit_with_site(Site::kPlain, handler, a, b) : builder_.emit_instruction(handler, a, b);
    builder_.set_jump_target(jump, jump.c, target);
  }

  void emit_switch() {
    stack_.materialize_operands(0, operand_base_);
    Handler handler = bytecode_.op == Op::kTableswitch ? handlers::execute_tableswitch : handlers::execute_lookupswitch;
    auto& table = emit_with_site<SwitchInstruction>(Site::kPlain, handler, get_operand_slot(0), 0, 0,
                                                    bytecode_.second_operand * sizeof(SwitchInstruction::Case));
    table.case_count = bytecode_.second_operand;
    builder_.set_jump_target(table, table.c, get_block().successors[0]);
    for (int index = 0; index < bytecode_.second_operand; ++index) {
      SwitchInstruction::Case& entry = table.get_cases()[index];
      entry.key = bytecode_.get_switch_case(index).key;
      builder_.set_jump_target(table, entry.displacement, get_block().successors[index + 1]);
    }
  }

  void emit_return() {
    if (has_monitor_) emit_with_site(Site::kPlain, handlers::execute_monitorexit, 0, get_monitor_slot());
    if (method_.holder->super == nullptr && method_.is_constructor()) {
      emit_with_site(Site::kPlain, handlers::finish_object_init, 0, 0);
    }
    Type type = method_.result_type;
    if (type == Type::kVoid) {
      builder_.emit_instruction(handlers::select_return_handler(type));
    } else if (auto value = stack_.find_int32_constant(operand_base_); value && (*value == 0 || *value == 1)) {
      builder_.emit_instruction(handlers::return_constant, 0, 0, *value);
    } else {
      builder_.emit_instruction(handlers::select_return_handler(type), get_operand_slot(0));
    }
  }

  void emit_call() {
    unsigned argument_slot_count = stack_.size() - operand_base_;
    if (bytecode_.op == Op::kInvokevirtual || bytecode_.op == Op::kInvokeinterface) emit_type_profile(0);
    if (argument_slot_count > CallInstruction::kMaxListedSlots)
      stack_.materialize_operands(operand_base_, stack_.size());
    std::uint16_t arguments[CallInstruction::kMaxListedSlots] = {};
    for (unsigned index = 0; index < std::min(argument_slot_count, CallInstruction::kMaxListedSlots); ++index) {
      arguments[index] = get_operand_slot(index);
    }
    bool is_void = pool_.get_member(bytecode_.operand).descriptor.ends_with('V');
    auto& call = emit_with_site<CallInstruction>(Site::kCall, handlers::link_instruction,
                                                 is_void ? stack_.get_home_slot(operand_base_) : select_result_slot(),
                                                 stack_.get_home_slot(stack_.size()) + 1, argument_slot_count);
    std::ranges::copy(arguments, call.arguments);
  }

  void emit_object_instruction() {
    Handler link_handler = handlers::link_instruction;
    switch (bytecode_.op) {
      case Op::kGetfield: emit_with_site(Site::kLinked, link_handler, select_result_slot(), get_operand_slot(0)); break;
      case Op::kPutfield: emit_with_site(Site::kLinked, link_handler, get_operand_slot(1), get_operand_slot(0)); break;
      case Op::kPutstatic: emit_with_site<WideInstruction>(Site::kLinked, link_handler, get_operand_slot(0)); break;
      case Op::kGetstatic:
      case Op::kNew: emit_with_site<WideInstruction>(Site::kLinked, link_handler, select_result_slot()); break;
      case Op::kNewarray:
      case Op::kAnewarray:
        emit_with_site<WideInstruction>(Site::kLinked, link_handler, select_result_slot(), get_operand_slot(0));
        break;
      case Op::kMultianewarray:
        stack_.materialize_operands(operand_base_, stack_.size());
        emit_with_site<WideInstruction>(Site::kLinked, link_handler, select_result_slot(), get_operand_slot(0),
                                        bytecode_.second_operand);
        break;
      case Op::kCheckcast:
        emit_type_profile(0);
        emit_with_site<TypeTestInstruction>(Site::kTypeTest, link_handler, 0, get_operand_slot(0));
        pushed_operand_ = stack_[operand_base_];
        break;
      case Op::kInstanceof:
        emit_type_profile(0);
        emit_with_site<TypeTestInstruction>(Site::kTypeTest, link_handler, select_result_slot(), get_operand_slot(0));
        break;
      case Op::kArraylength:
        emit_with_site(Site::kPlain, handlers::execute_arraylength, select_result_slot(), get_operand_slot(0));
        break;
      case Op::kAthrow: emit_with_site(Site::kPlain, handlers::throw_exception, 0, get_operand_slot(0)); break;
      case Op::kMonitorenter:
        emit_with_site(Site::kPlain, handlers::execute_monitorenter, 0, get_operand_slot(0));
        break;
      default: emit_with_site(Site::kPlain, handlers::execute_monitorexit, 0, get_operand_slot(0));
    }
  }

  const Method& method_;
  const ConstantPool& pool_;
  const ControlFlow flow_;
  CodeBuilder builder_;
  const unsigned stack_start_;
  const unsigned slot_count_;
  OperandStack stack_;
  std::vector<std::uint32_t> reference_map_;
  std::vector<std::uint32_t> locals_map_;  // the bits of reference_map_ for the locals, kept consistent with types_
  const bool is_tracing_;
  const bool is_profiling_;
  const int resume_bci_;
  std::uint32_t resume_offset_ = 0;
  std::vector<ResumePoint::Copy> resume_copies_;
  bool has_monitor_ = false;

  // The current bytecode. types_ and stack_ describe the state before it until its instructions are emitted.
  unsigned block_index_ = 0;
  Bytecode bytecode_{};
  int next_bci_ = 0;
  SlotTypes types_;
  unsigned operand_base_ = 0;  // the stack position of its first operand
  Operand pushed_operand_;
  std::optional<Bytecode> fused_bytecode_;
};

}  // namespace

const Code& ensure_translated(Thread& thread, Method& method) {
  Code* code = method.code.load(std::memory_order_acquire);
  if (code != nullptr) return *code;
  try {
    Translator translator(method);
    Code* new_code =
        method.holder->metaspace->run_with_code_arena([&](Arena& arena) { return translator.build_code(arena); });
    if (handlers::is_traced(method)) method.dont_inline = true;
    return method.code.compare_exchange_strong(code, new_code) ? *new_code : *code;
  } catch (const BadClassFile& error) {
    throw_java_exception(thread, error.error_class, error.message);
  }
}

const ResumePoint& find_resume_point(const Method& method, int bci) {
  std::atomic<const ResumePoint*>& list_head = method.code.load()->resume_points;
  for (const ResumePoint* point = list_head; point != nullptr; point = point->next) {
    if (point->bci == bci) return *point;
  }
  const Translator translator(method, bci);
  return *method.holder->metaspace->run_with_code_arena(
      [&](Arena& arena) { return list_head = translator.create_resume_point(arena, list_head); });
}

}  // namespace tessera::vm
