// Verification by type checking: one pass over the code, with the types at each jump target given by StackMapTable.

#include <algorithm>
#include <format>

#include "vm/classfile/versions.h"
#include "vm/verifier/method_checks.h"

namespace tessera::vm::verifier {
namespace {

// For a well-formed attribute that is inconsistent with the code. In Java 6, a VerifyError falls back to type
// inference.
[[noreturn]] void reject_attribute(const CheckedCode& code, std::string_view message) {
  throw BadClassFile{std::format("{} in method '{}'", message, code.method.format_name()),
                     code.method.holder->major_version == kJava6 ? "VerifyError" : "ClassFormatError"};
}

void check_local_variable_ranges(const CheckedCode& code) {
  constexpr std::size_t kRowBytes = 10;
  code.method.code_attributes.for_each_attribute(code.method.holder->pool, [&](std::string_view name, Bytes table) {
    if (name != "LocalVariableTable") return;
    for (std::size_t offset = 2; offset < table.size(); offset += kRowBytes) {
      int start_bci = read_u2(&table[offset]);
      int end_bci = start_bci + read_u2(&table[offset + 2]);
      if (code.find_instruction(start_bci) == nullptr ||
          (end_bci != std::ssize(code.method.bytecode) && code.find_instruction(end_bci) == nullptr)) {
        reject_attribute(code, std::format("Illegal local variable table range from {} to {}", start_bci, end_bci));
      }
    }
  });
}

// A range of StackMap::types_.
struct TypeRange {
  std::size_t first_index = 0;
  std::size_t count = 0;
};

struct MapFrame {
  int bci;
  TypeRange locals;  // those past its end are top
  TypeRange stack;
  bool is_this_uninitialized;
};

// The decoded StackMapTable (JVMS 4.7.4). Frames with the same locals share them.
class StackMap {
 public:
  StackMap(const CheckedCode& code, const TypeState& entry) : code_(code) {
    std::optional<Bytes> table = code.method.code_attributes.find_attribute(code.method.holder->pool, "StackMapTable");
    if (!table || table->empty()) return;
    types_ = entry.locals;
    ByteReader reader(*table);
    MapFrame frame{-1, {0, types_.size()}, {}, entry.is_this_uninitialized};
    for (unsigned remaining_count = reader.consume_u2(); remaining_count > 0; --remaining_count) {
      read_frame(reader, frame);
      frames_.push_back(frame);
    }
    if (!reader.is_at_end()) reject_format("wrong attribute size");
    for (const MapFrame& decoded_frame : frames_) {
      if (code.find_instruction(decoded_frame.bci) == nullptr)
        code.throw_verify_error(0, "StackMapTable error: bad offset");
    }
  }

  const std::vector<MapFrame>& get_frames() const { return frames_; }
  std::span<const SlotType> get_types(TypeRange range) const {
    return std::span(types_).subspan(range.first_index, range.count);
  }

  const MapFrame* find_frame(int bci) const {
    auto frame = std::ranges::lower_bound(frames_, bci, {}, &MapFrame::bci);
    return frame != frames_.end() && frame->bci == bci ? &*frame : nullptr;
  }

 private:
  enum FrameTag : unsigned {
    kOneOperand = 64,
    kReserved = 128,
    kOneOperandExtended = 247,
    kSameExtended = 251,  // the three tags below it are chop frames, and the three above are append frames
    kFull = 255,
  };

  [[noreturn]] void reject_format(std::string_view message) const {
    throw BadClassFile{
        std::format("StackMapTable format error: {} in method '{}'", message, code_.method.format_name())};
  }

  // Updates `frame`, which holds the previous frame, to the next one.
  void read_frame(ByteReader& reader, MapFrame& frame) {
    unsigned tag = reader.consume_u1();
    if (tag >= kReserved && tag < kOneOperandExtended) reject_format("reserved frame type");
    frame.bci += 1 + static_cast<int>(tag < kReserved ? tag % kOneOperand : reader.consume_u2());
    frame.bci = std::min<int>(frame.bci, UINT16_MAX);  // past any code, and no later frame can overflow it
    frame.stack = {};
    if (tag == kFull) {
      frame.locals = read_types(reader, reader.consume_u2(), {});
      frame.stack = read_types(reader, reader.consume_u2(), {});
    } else if (tag > kSameExtended) {
      frame.locals = read_types(reader, tag - kSameExtended, frame.locals);
    } else if (tag > kOneOperandExtended) {
      for (; tag < kSameExtended; ++tag) drop_last_local(frame.locals);
    } else if (tag >= kOneOperand) {
      frame.stack = read_types(reader, 1, {});
    }
    if (frame.locals.count > code_.method.max_locals || frame.stack.count > code_.method.max_stack) {
      reject_attribute(code_, "StackMapTable format error: bad type array size");
    }
    frame.is_this_uninitialized =
        std::ranges::count(get_types(frame.locals), SlotType::kUninitializedThis, &SlotType::get_kind) != 0;
  }

  void drop_last_local(TypeRange& locals) const {
    if (locals.count == 0) reject_attribute(code_, "StackMapTable format error: bad chop");
    locals.count -= get_types(locals).back().get_kind() == SlotType::kSecondHalf ? 2 : 1;
  }

  TypeRange read_types(ByteReader& reader, unsigned remaining_count, TypeRange prefix) {
    std::size_t first_index = types_.size();
    code_.check_type_count(first_index);
    types_.resize(first_index + prefix.count);
    std::ranges::copy(get_types(prefix), types_.data() + first_index);
    for (; remaining_count > 0; --remaining_count) {
      types_.push_back(read_type(reader));
      if (types_.back().is_wide()) types_.emplace_back(SlotType::kSecondHalf);
    }
    return {first_index, types_.size() - first_index};
  }

  SlotType read_type(ByteReader& reader) const {
    unsigned tag = reader.consume_u1();
    if (tag < SlotType::kObject) return static_cast<SlotType::Kind>(tag);
    if (tag > SlotType::kUninitialized) reject_format("bad verification type");
    int operand = reader.consume_u2();
    if (tag == SlotType::kObject) {
      if (code_.method.holder->pool.get_tag(operand) != Tag::kClass) reject_format("bad class index");
      return code_.hierarchy.get_class_entry_type(operand);
    }
    if (code_.find_instruction(operand) == nullptr || code_.find_instruction(operand)->op != Op::kNew)
      reject_attribute(code_, "StackMapTable format error: bad offset for Uninitialized");
    return {SlotType::kUninitialized, operand};
  }

  const CheckedCode& code_;
  std::vector<SlotType> types_;
  std::vector<MapFrame> frames_;
};

class TypeChecker {
 public:
  explicit TypeChecker(const CheckedCode& code)
      : code_(code), state_(make_entry_state(code)), stack_map_(code, state_) {
    state_.locals.resize(code.method.max_locals);
  }

  void check_instructions() {
    auto next_frame = stack_map_.get_frames().begin();
    bool is_reachable = true;
    bool has_new_locals = true;
    for (const Bytecode& bytecode : code_.get_instructions()) {
      bci_ = bytecode.bci;
      if (next_frame != stack_map_.get_frames().end() && next_frame->bci == bci_) {
        if (is_reachable) check_edge(bci_, state_.stack, "offset");
        load_map_frame(*next_frame++);
        has_new_locals = true;
      } else if (!is_reachable) {
        code_.throw_verify_error(bci_, "Expecting a stack map frame");
      }
      if (bytecode.op == Op::kJsr || bytecode.op == Op::kRet) code_.throw_verify_error(bci_, "Bad instruction");
      check_handlers(has_new_locals);
      has_new_locals = apply_instruction(code_, bytecode, state_);
      // A constructor that throws leaves its object partly initialized, so a handler must accept both states.
      if (has_new_locals && bytecode.op == Op::kInvokespecial) check_handlers(true);
      bytecode.for_each_target([&](int target) { check_jump(target); });
      is_reachable = bytecode.can_fall_through();
    }
    if (is_reachable) code_.throw_verify_error(bci_, "Control flow falls through code end");
  }

 private:
  void load_map_frame(const MapFrame& frame) {
    auto first_unused_local = std::ranges::copy(stack_map_.get_types(frame.locals), state_.locals.begin()).out;
    std::fill(first_unused_local, state_.locals.end(), SlotType());
    state_.stack.assign(stack_map_.get_types(frame.stack).begin(), stack_map_.get_types(frame.stack).end());
    state_.is_this_uninitialized = frame.is_this_uninitialized;
  }

  // The reason why `actual` is not assignable to the types in `range`, or an empty string.
  std::string describe_mismatch(std::span<const SlotType> actual, TypeRange range, std::string_view area_name) const {
    std::span<const SlotType> expected = stack_map_.get_types(range);
    for (std::size_t slot = 0; slot < expected.size(); ++slot) {
      if (code_.hierarchy.is_assignable(actual[slot], expected[slot])) continue;
      return std::format("Type {0} (current frame, {2}[{3}]) is not assignable to {1} (stack map, {2}[{3}])",
                         actual[slot].to_string(), expected[slot].to_string(), area_name, slot);
    }
    return {};
  }

  std::string describe_mismatch(const MapFrame& frame, std::span<const SlotType> stack) const {
    if (stack.size() != frame.stack.count) return "Current frame's stack size doesn't match stackmap.";
    if (state_.is_this_uninitialized && !frame.is_this_uninitialized) {
      return "Current frame's flags are not assignable to stack map frame's.";
    }
    std::string reason = describe_mismatch(state_.locals, frame.locals, "locals");
    return reason.empty() ? describe_mismatch(stack, frame.stack, "stack") : reason;
  }

  void check_edge(int target, std::span<const SlotType> stack, std::string_view target_kind) const {
    const MapFrame* frame = stack_map_.find_frame(target);
    if (frame == nullptr)
      code_.throw_verify_error(bci_, std::format("Expecting a stackmap frame at {} {}", target_kind, target));
    if (std::string reason = describe_mismatch(*frame, stack); !reason.empty()) {
      code_.throw_verify_error(bci_, std::format("Inconsistent stackmap frames at {} {}", target_kind, target), reason);
    }
  }

  void check_jump(int target) const { check_edge(target, state_.stack, "branch target"); }

  // A handler sees only the locals, so it is checked where its range starts and wherever they have changed.
  void check_handlers(bool has_new_locals) const {
    for (const ExceptionHandler& handler : code_.method.handlers) {
      if (has_new_locals ? bci_ < handler.start_bci || bci_ >= handler.end_bci : bci_ != handler.start_bci) continue;
      SlotType catch_type = code_.get_catch_type(handler);
      check_edge(handler.handler_bci, {&catch_type, 1}, "exception handler");
    }
  }

  const CheckedCode& code_;
  TypeState state_;
  const StackMap stack_map_;
  int bci_ = 0;
};

}  // namespace

void check_types_against_stack_map(const CheckedCode& code) {
  check_local_variable_ranges(code);
  TypeChecker(code).check_instructions();
}

}  // namespace tessera::vm::verifier
