// NullPointerException's detailed message (JEP 358): the action that failed, and the expression that was null.

#include <format>
#include <map>

#include "vm/binding/native.h"
#include "vm/bytecode/type_flow.h"
#include "vm/config/vm_flags.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/strings.h"

namespace tessera::vm {
namespace {

constexpr int kUnknown = -1;

// The abstract state before an instruction.
struct OperandOrigins {
  std::vector<int> stack;            // for each operand slot, the bci that pushed it, or kUnknown
  std::uint64_t written_locals = 0;  // of the first 64; an assigned parameter is reported as a local

  int get_origin(unsigned depth) const { return stack[stack.size() - 1 - depth]; }
  bool is_written(int local) const { return local >= 64 || (written_locals >> local & 1) != 0; }

  void apply_bytecode(const ConstantPool& pool, const Bytecode& bytecode) {
    if (is_shuffle(bytecode.op)) {
      auto [count, order] = get_shuffle(bytecode.op);
      std::vector<int> popped_origins(stack.end() - count, stack.end());
      stack.resize(stack.size() - count);
      for (char index_digit : order) stack.push_back(popped_origins[index_digit - '0']);
    } else if (bytecode.op == Op::kJsr) {
      stack.push_back(kUnknown);
    } else if (bytecode.op != Op::kCheckcast) {
      StackEffect effect = compute_stack_effect(pool, bytecode);
      stack.resize(stack.size() - effect.popped_slot_count);
      stack.insert(stack.end(), get_type_slot_count(effect.pushed_type), bytecode.bci);
    }
    if (bytecode.is_store() && bytecode.operand < 64) written_locals |= std::uint64_t{1} << bytecode.operand;
  }

  void merge_state(const OperandOrigins& other) {
    for (std::size_t slot = 0; slot < stack.size(); ++slot) {
      if (stack[slot] != other.stack[slot]) stack[slot] = kUnknown;
    }
    written_locals |= other.written_locals;
  }
};

// One pass in bci order. Back edges are ignored, so a parameter keeps its name until it is assigned.
std::map<int, OperandOrigins> trace_origins(const Method& method) {
  ControlFlow flow = build_control_flow(method);
  std::map<unsigned, OperandOrigins> worklist{{0, {}}};
  std::vector<bool> is_done(flow.blocks.size());
  auto propagate_state = [&](unsigned block, const OperandOrigins& origins) {
    if (is_done[block]) return;
    if (auto [entry, is_new] = worklist.try_emplace(block, origins); !is_new) entry->second.merge_state(origins);
  };
  std::map<int, OperandOrigins> origins_by_bci;
  while (!worklist.empty()) {
    auto work_item = worklist.extract(worklist.begin());
    const BasicBlock& block = flow.blocks[work_item.key()];
    OperandOrigins& origins = work_item.mapped();
    is_done[work_item.key()] = true;
    for (const BasicBlock::Catch& clause : block.catches) propagate_state(clause.block, {{kUnknown}});
    for (int bci = block.start_bci; bci < block.end_bci;) {
      origins_by_bci.try_emplace(bci, origins);
      Bytecode bytecode = decode_bytecode(method.bytecode, bci);
      origins.apply_bytecode(method.holder->pool, bytecode);
      bci = bytecode.next_bci;
    }
    for (unsigned successor : block.successors) propagate_state(successor, origins);
  }
  return origins_by_bci;
}

// Object and String are printed by their simple names.
std::string abbreviate_type_name(const std::string& type) {
  constexpr std::string_view kPackage = "java.lang.";
  std::string_view element = std::string_view(type).substr(0, type.find('['));
  return element == "java.lang.Object" || element == "java.lang.String" ? type.substr(kPackage.size()) : type;
}

class MessageBuilder {
 public:
  explicit MessageBuilder(const Method& method) : method_(method), pool_(method.holder->pool) {}

  // Empty if the instruction is not one that fails on null.
  std::string build_message(int bci) {
    Bytecode bytecode = decode_bytecode(method_.bytecode, bci);
    std::string action = format_failed_action(bytecode);
    if (action.empty()) return {};
    origins_ = trace_origins(method_);
    // Every one of these instructions has the reference as its deepest operand.
    unsigned depth = compute_stack_effect(pool_, bytecode).popped_slot_count - 1;
    std::string cause = format_expression(bci, depth, kMaxNesting);
    if (cause.empty()) return action;
    bool is_call = decode_bytecode(method_.bytecode, origins_[bci].get_origin(depth)).is_invoke();
    return std::format("{} because {}\"{}\" is null", action, is_call ? "the return value of " : "", cause);
  }

 private:
  static constexpr int kMaxNesting = 5;

  std::string format_holder_name(unsigned index) const {
    return abbreviate_type_name(to_binary_name(pool_.get_text(pool_.get_first_operand(index))));
  }

  std::string format_method_name(unsigned index) const {
    std::string parameters;
    for_each_parameter(pool_.get_member(index).descriptor, [&](std::string_view parameter) {
      parameters += (parameters.empty() ? "" : ", ") + abbreviate_type_name(format_type(parameter));
    });
    return std::format("{}.{}({})", format_holder_name(index), pool_.get_member(index).name, parameters);
  }

  std::string format_failed_action(const Bytecode& bytecode) const {
    constexpr const char* kElementTypeNames[] = {"int",    "long",         "float", "double",
                                                 "object", "byte/boolean", "char",  "short"};
    const Op op = bytecode.op;
    if (is_between(op, Op::kIaload, Op::kSaload)) {
      return std::format("Cannot load from {} array", kElementTypeNames[op - Op::kIaload]);
    }
    if (is_between(op, Op::kIastore, Op::kSastore)) {
      return std::format("Cannot store to {} array", kElementTypeNames[op - Op::kIastore]);
    }
    switch (op) {
      case Op::kArraylength: return "Cannot read the array length";
      case Op::kAthrow: return "Cannot throw exception";
      case Op::kMonitorenter: return "Cannot enter synchronized block";
      case Op::kMonitorexit: return "Cannot exit synchronized block";
      case Op::kGetfield: return std::format("Cannot read field \"{}\"", pool_.get_member(bytecode.operand).name);
      case Op::kPutfield: return std::format("Cannot assign field \"{}\"", pool_.get_member(bytecode.operand).name);
      case Op::kInvokevirtual:
      case Op::kInvokespecial:
      case Op::kInvokeinterface:
        // the program constructed the exception explicitly
        if (pool_.get_member(bytecode.operand).name == "<init>") return {};
        return std::format("Cannot invoke \"{}\"", format_method_name(bytecode.operand));
      default: return {};
    }
  }

  // From LocalVariableTable, or empty.
  std::string_view find_declared_name(int local, int bci) const {
    constexpr std::size_t kRowBytes = 10;
    std::string_view name;
    method_.code_attributes.for_each_attribute(pool_, [&](std::string_view attribute, Bytes table) {
      for (std::size_t offset = 2; attribute == "LocalVariableTable" && offset + kRowBytes <= table.size();
           offset += kRowBytes) {
        const std::uint8_t* row = &table[offset];
        bool is_in_scope = bci >= read_u2(row) && bci < read_u2(row) + read_u2(row + 2);
        if (is_in_scope && read_u2(row + 8) == local && pool_.get_tag(read_u2(row + 4)) == Tag::kUtf8) {
          name = pool_.get_utf8(read_u2(row + 4));
        }
      }
    });
    return name;
  }

  std::string format_local_name(const Bytecode& load, const OperandOrigins& origins) const {
    if (std::string_view name = find_declared_name(load.operand, load.bci); !name.empty()) return std::string(name);
    int slot = 0;
    int parameter_number = method_.is_static() ? 1 : 0;
    for (char type : method_.argument_types) {
      if (slot == load.operand && !origins.is_written(slot)) {
        return parameter_number == 0 ? "this" : std::format("<parameter{}>", parameter_number);
      }
      slot += static_cast<int>(get_type_slot_count(static_cast<Type>(type)));
      ++parameter_number;
    }
    return std::format("<local{}>", load.operand);
  }

  // The expression that computed the operand at `depth` of the instruction at `bci`, or empty.
  std::string format_expression(int bci, unsigned depth, int remaining_nesting) const {
    const OperandOrigins& origins = origins_.at(bci);
    int origin = origins.get_origin(depth);
    if (origin == kUnknown || remaining_nesting == 0) return {};
    Bytecode source = decode_bytecode(method_.bytecode, origin);
    auto fill_if_empty = [](const std::string& text, const char* placeholder) {
      return text.empty() ? placeholder : text;
    };
    switch (source.op) {
      case Op::kAconstNull: return "null";
      case Op::kSipush: return std::format("{}", source.operand);
      case Op::kIload:
      case Op::kAload: return format_local_name(source, origins);
      case Op::kIaload:
      case Op::kAaload:
        return std::format("{}[{}]", fill_if_empty(format_expression(origin, 1, remaining_nesting - 1), "<array>"),
                           fill_if_empty(format_expression(origin, 0, remaining_nesting), "..."));
      case Op::kGetstatic:
        return std::format("{}.{}", format_holder_name(source.operand), pool_.get_member(source.operand).name);
      case Op::kGetfield: {
        std::string object = format_expression(origin, 0, remaining_nesting - 1);
        return std::format("{}{}{}", object, object.empty() ? "" : ".", pool_.get_member(source.operand).name);
      }
      default: return source.is_invoke() && source.op != Op::kInvokedynamic ? format_method_name(source.operand) : "";
    }
  }

  const Method& method_;
  const ConstantPool& pool_;
  std::map<int, OperandOrigins> origins_;
};

Ref get_extended_message(Thread& thread, Ref exception) {
  if (!*flags::ShowCodeDetailsInExceptionMessages || was_created_in_hidden_frame(exception)) return {};
  std::vector<JavaFrame> frames = get_recorded_frames(exception);
  if (frames.empty() || frames[0].method->bytecode.empty() || frames[0].method->builtin != nullptr) return {};
  std::string message = MessageBuilder(*frames[0].method).build_message(frames[0].bci);
  return message.empty() ? Ref{} : new_string(thread, message);
}

const NativeTable kExceptionNatives{"java/lang/NullPointerException",
                                    {make_native<get_extended_message>("getExtendedNPEMessage")}};

}  // namespace
}  // namespace tessera::vm
