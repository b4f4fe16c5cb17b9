// The type rules of each instruction: its preconditions and its effect on the type state (JVMS 4.10.1.9).

#include <algorithm>
#include <format>

#include "vm/classfile/versions.h"
#include "vm/metadata/descriptors.h"
#include "vm/metadata/member_lookup.h"
#include "vm/verifier/method_checks.h"

namespace tessera::vm::verifier {
namespace {

constexpr std::string_view kBadOperandMessage = "Bad type on operand stack";

void append_type(std::vector<SlotType>& slots, const SlotType& type) {
  slots.push_back(type);
  if (type.is_wide()) slots.emplace_back(SlotType::kSecondHalf);
}

SlotType make_primitive_type(char type_code) { return SlotType::make_descriptor_type({&type_code, 1}); }

class InstructionChecker {
 public:
  InstructionChecker(const CheckedCode& code, const Bytecode& bytecode, TypeState& state)
      : code_(code), hierarchy_(code.hierarchy), pool_(code.method.holder->pool), bytecode_(bytecode), state_(state) {}

  bool check_instruction() {
    const Op op = bytecode_.op;
    if (bytecode_.is_load()) {
      push_type(check_local(bytecode_.get_local_type()));
    } else if (bytecode_.is_store()) {
      store_local();
    } else if (bytecode_.is_invoke()) {
      check_invocation();
    } else if (is_between(op, Op::kGetstatic, Op::kPutfield)) {
      access_field();
    } else if (is_shuffle(op)) {
      shuffle_stack();
    } else if (bytecode_.is_return()) {
      check_return();
    } else if (is_between(op, Op::kIaload, Op::kSaload)) {
      load_element(op - Op::kIaload);
    } else if (is_between(op, Op::kIastore, Op::kSastore)) {
      store_element(op - Op::kIastore);
    } else {
      check_other_instruction();
    }
    return has_changed_locals_;
  }

 private:
  // The component types of the array loads and stores, in the order of their opcodes.
  static constexpr std::string_view kComponentTypes = "IJFDLBCS";

  [[noreturn]] void throw_verify_error(std::string_view message, std::string_view reason = {}) const {
    code_.throw_verify_error(bytecode_.bci, message, reason);
  }

  [[noreturn]] void reject_type(std::string_view message, const SlotType& actual_type,
                                std::string_view expected) const {
    throw_verify_error(message, std::format("Type {} is not assignable to {}", actual_type.to_string(), expected));
  }

  void push_type(const SlotType& type) {
    append_type(state_.stack, type);
    if (state_.stack.size() > code_.method.max_stack)
      throw_verify_error("Operand stack overflow", "Exceeded max stack size.");
  }

  SlotType pop_slot() {
    if (state_.stack.empty()) throw_verify_error("Operand stack underflow", "Attempt to pop empty stack.");
    SlotType type = state_.stack.back();
    state_.stack.pop_back();
    return type;
  }

  SlotType pop_value() {
    SlotType type = pop_slot();
    return type.get_kind() == SlotType::kSecondHalf ? pop_slot() : type;
  }

  SlotType pop_assignable(const SlotType& expected, std::string_view message = kBadOperandMessage) {
    SlotType actual_type = pop_value();
    if (!hierarchy_.is_assignable(actual_type, expected)) reject_type(message, actual_type, expected.to_string());
    return actual_type;
  }

  SlotType pop_object() { return pop_assignable(SlotType::make_class_type(kObjectName)); }

  // The reference may be uninitialized.
  SlotType pop_reference() {
    SlotType actual_type = pop_value();
    if (!actual_type.is_reference()) reject_type(kBadOperandMessage, actual_type, "reference type");
    return actual_type;
  }

  // Also accepts null. Without `component`, accepts any array.
  SlotType pop_array(std::optional<Type> component) {
    SlotType actual_type = pop_value();
    if (actual_type.get_kind() == SlotType::kNull) return actual_type;
    Type actual_component =
        actual_type.get_component_type() == Type::kBoolean ? Type::kByte : actual_type.get_component_type();
    if (!actual_type.is_array() || (component && *component != actual_component)) {
      throw_verify_error(std::format("{} in {}", kBadOperandMessage, get_op_info(bytecode_.op).name),
                         "Invalid type: " + actual_type.to_string());
    }
    return actual_type;
  }

  SlotType check_local(Type type) const {
    const SlotType& actual_type = state_.locals[bytecode_.operand];
    if (type == Type::kRef ? !actual_type.is_reference()
                           : actual_type != make_primitive_type(static_cast<char>(type))) {
      reject_type("Bad local variable type", actual_type,
                  type == Type::kRef ? "reference type" : make_primitive_type(static_cast<char>(type)).to_string());
    }
    return actual_type;
  }

  void store_local() {
    Type type = bytecode_.get_local_type();
    bool is_return_address = !state_.stack.empty() && state_.stack.back().get_kind() == SlotType::kReturnAddress;
    SlotType value = type != Type::kRef  ? pop_assignable(make_primitive_type(static_cast<char>(type)))
                     : is_return_address ? pop_slot()
                                         : pop_reference();
    SlotType* slot = &state_.locals[bytecode_.operand];
    if (bytecode_.operand > 0 && slot[-1].is_wide()) slot[-1] = SlotType::kTop;
    slot[0] = value;
    if (value.is_wide()) slot[1] = SlotType::kSecondHalf;
    has_changed_locals_ = true;
  }

  void replace_type(const SlotType& old_type, const SlotType& new_type) {
    std::ranges::replace(state_.locals, old_type, new_type);
    std::ranges::replace(state_.stack, old_type, new_type);
    has_changed_locals_ = true;
  }

  // Neither the popped nor the pushed slots may split a long or double.
  void shuffle_stack() {
    auto [popped_count, pushed_order] = get_shuffle(bytecode_.op);
    SlotType popped_types[4];
    for (unsigned remaining_count = popped_count; remaining_count > 0; --remaining_count) {
      popped_types[remaining_count - 1] = pop_slot();
      if (popped_types[remaining_count - 1].get_kind() == SlotType::kTop)
        reject_type(kBadOperandMessage, SlotType::kTop, "category1 type");
    }
    bool splits_wide_value = popped_types[0].get_kind() == SlotType::kSecondHalf;
    for (std::size_t index = 0; index < pushed_order.size(); ++index) {
      const SlotType& slot = popped_types[pushed_order[index] - '0'];
      if (slot.get_kind() != SlotType::kSecondHalf) {
        push_type(slot);
      } else if (index == 0 || pushed_order[index - 1] + 1 != pushed_order[index]) {
        splits_wide_value = true;
      }
    }
    if (splits_wide_value) throw_verify_error(kBadOperandMessage, "The instruction would split a long or double.");
  }

  void load_element(int component_index) {
    pop_assignable(SlotType::kInt);
    auto component = static_cast<Type>(kComponentTypes[component_index]);
    SlotType array = pop_array(component);
    push_type(component != Type::kRef ? make_primitive_type(kComponentTypes[component_index])
              : array.is_array()      ? array.get_component()
                                      : array);
  }

  void store_element(int component_index) {
    auto component = static_cast<Type>(kComponentTypes[component_index]);
    pop_assignable(component != Type::kRef ? make_primitive_type(kComponentTypes[component_index])
                                           : SlotType::make_class_type(kObjectName));
    pop_assignable(SlotType::kInt);
    pop_array(component);
  }

  void check_return() {
    Type type = get_stack_type(code_.method.result_type);
    if (bytecode_.op == Op::kReturn) {
      if (type != Type::kVoid) throw_verify_error("Method expects a return value");
      if (state_.is_this_uninitialized) throw_verify_error("Constructor must call super() or this() before return");
      return;
    }
    if (type == Type::kVoid) throw_verify_error("Method does not expect a return value");
    if (get_op_info(bytecode_.op).get_popped_types()[0] != static_cast<char>(type))
      throw_verify_error("Bad return type");
    pop_assignable(SlotType::make_descriptor_type(get_return_descriptor(code_.method.descriptor)), "Bad return type");
  }

  // A protected member that a superclass in another package declares is reachable only through this class's own
  // instances (JVMS 4.10.1.8).
  template <class LookUp>
  void check_protected_access(const SlotType& owner, const SlotType& object, LookUp look_up_member) const {
    const Class& current_class = hierarchy_.get_current_class();
    if (object.get_kind() == SlotType::kNull || object == hierarchy_.get_current_type()) return;
    Class* super = current_class.super;
    while (super != nullptr && !owner.is_class(super->name)) super = super->super;
    if (super == nullptr) return;
    const auto* member = look_up_member(super, pool_.get_member(bytecode_.operand));
    if (member == nullptr || !member->flags.is_protected() || member->holder->is_in_package_of(current_class)) return;
    if (object.is_array() && member->name == "clone") return;  // an array's clone is public
    if (!hierarchy_.is_assignable(object, hierarchy_.get_current_type()) || object.is_class(kObjectName)) {
      reject_type(std::format("Bad access to protected data in {}", get_op_info(bytecode_.op).name), object,
                  hierarchy_.get_current_type().to_string());
    }
  }

  void access_field() {
    auto [name, descriptor] = pool_.get_member(bytecode_.operand);
    SlotType type = SlotType::make_descriptor_type(descriptor);
    bool is_put = bytecode_.op == Op::kPutstatic || bytecode_.op == Op::kPutfield;
    if (is_put) pop_assignable(type);
    if (bytecode_.op >= Op::kGetfield) {
      SlotType owner = hierarchy_.get_class_entry_type(pool_.get_first_operand(bytecode_.operand));
      // A constructor may set its own class's fields before it calls super().
      if (is_put && !state_.stack.empty() && state_.stack.back().get_kind() == SlotType::kUninitializedThis &&
          owner == hierarchy_.get_current_type() &&
          hierarchy_.get_current_class().find_field(name, descriptor) != nullptr) {
        pop_slot();
      } else {
        check_protected_access(owner, pop_assignable(owner), look_up_field);
      }
    }
    if (!is_put) push_type(type);
  }

  void pop_arguments(std::string_view descriptor) {
    std::size_t argument_slot_count = count_parameter_slots(descriptor);
    if (argument_slot_count > state_.stack.size())
      throw_verify_error("Operand stack underflow", "Attempt to pop empty stack.");
    std::size_t first_slot = state_.stack.size() - argument_slot_count;
    std::size_t next_slot = first_slot;
    for_each_parameter(descriptor, [&](std::string_view parameter) {
      SlotType expected = SlotType::make_descriptor_type(parameter);
      const SlotType& actual_type = state_.stack[next_slot];
      if (!hierarchy_.is_assignable(actual_type, expected))
        reject_type(kBadOperandMessage, actual_type, expected.to_string());
      next_slot += expected.is_wide() ? 2 : 1;
    });
    state_.stack.resize(first_slot);
  }

  void check_invocation() {
    auto [name, descriptor] = pool_.get_member(bytecode_.operand);
    pop_arguments(descriptor);
    if (bytecode_.op != Op::kInvokestatic && bytecode_.op != Op::kInvokedynamic) {
      SlotType owner = hierarchy_.get_class_entry_type(pool_.get_first_operand(bytecode_.operand));
      if (name == "<init>") {
        check_constructor_call(owner);
      } else if (bytecode_.op == Op::kInvokespecial) {
        check_special_owner(owner);
        pop_assignable(hierarchy_.get_current_type());
      } else if (bytecode_.op == Op::kInvokevirtual) {
        check_protected_access(owner, pop_assignable(owner), look_up_non_polymorphic_method);
      } else {
        pop_assignable(owner);
      }
    }
    if (std::string_view result = get_return_descriptor(descriptor); result != "V")
      push_type(SlotType::make_descriptor_type(result));
  }

  void check_special_owner(const SlotType& owner) const {
    const Class& current_class = hierarchy_.get_current_class();
    auto is_owner = [&](const Class* type) { return type != nullptr && owner.is_class(type->name); };
    if (is_owner(&current_class) || is_owner(current_class.super) ||
        std::ranges::any_of(current_class.interfaces, is_owner))
      return;
    if (!hierarchy_.is_assignable(hierarchy_.get_current_type(), owner)) {
      throw_verify_error("Bad invokespecial instruction: current class isn't assignable to reference class.");
    }
    if (pool_.get_tag(bytecode_.operand) == Tag::kInterfaceMethodRef) {
      throw_verify_error("Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
    }
  }

  void check_constructor_call(const SlotType& owner) {
    SlotType object = pop_reference();
    if (object.get_kind() == SlotType::kUninitializedThis) {
      const Class* super = hierarchy_.get_current_class().super;
      if (owner != hierarchy_.get_current_type() && (super == nullptr || !owner.is_class(super->name))) {
        throw_verify_error("Bad <init> method call");
      }
      state_.is_this_uninitialized = false;
      return replace_type(object, hierarchy_.get_current_type());
    }
    if (object.get_kind() != SlotType::kUninitialized) throw_verify_error("Bad operand type when invoking <init>");
    if (owner != hierarchy_.get_class_entry_type(code_.find_instruction(object.get_bci())->operand))
      throw_verify_error("Call to wrong <init> method");
    check_protected_access(owner, owner, [](Class* super, NameAndType member) {
      return super->find_method(member.name, member.descriptor);
    });
    replace_type(object, owner);
  }

  // An earlier object from the same `new` would have the same type as this one, so its locals become top.
  void check_new() {
    SlotType object(SlotType::kUninitialized, bytecode_.bci);
    if (std::ranges::count(state_.stack, object) != 0)
      throw_verify_error("Uninitialized object exists on backwards branch");
    replace_type(object, SlotType::kTop);
    push_type(object);
  }

  SlotType get_constant_type() const {
    switch (pool_.get_tag(bytecode_.operand)) {
      case Tag::kInteger: return SlotType::kInt;
      case Tag::kFloat: return SlotType::kFloat;
      case Tag::kLong: return SlotType::kLong;
      case Tag::kDouble: return SlotType::kDouble;
      case Tag::kString: return SlotType::make_class_type("java/lang/String");
      case Tag::kClass: return SlotType::make_class_type("java/lang/Class");
      case Tag::kMethodHandle: return SlotType::make_class_type("java/lang/invoke/MethodHandle");
      case Tag::kMethodType: return SlotType::make_class_type("java/lang/invoke/MethodType");
      default: return SlotType::make_descriptor_type(pool_.get_member(bytecode_.operand).descriptor);
    }
  }

  void check_other_instruction() {
    switch (bytecode_.op) {
      case Op::kAconstNull: return push_type(SlotType::kNull);
      case Op::kLdc: return push_type(get_constant_type());
      case Op::kIinc: check_local(Type::kInt); return;
      case Op::kJsr: return push_type({SlotType::kReturnAddress, bytecode_.next_bci});
      case Op::kNew: return check_new();
      case Op::kNewarray:
        pop_assignable(SlotType::kInt);
        return push_type(
            SlotType::make_class_type(std::string_view("[Z[C[F[D[B[S[I[J").substr(2 * (bytecode_.operand - 4), 2)));
      case Op::kAnewarray:
        pop_assignable(SlotType::kInt);
        return push_type(hierarchy_.get_class_entry_type(bytecode_.operand).make_array_type());
      case Op::kMultianewarray:
        for (int remaining_count = bytecode_.second_operand; remaining_count > 0; --remaining_count)
          pop_assignable(SlotType::kInt);
        return push_type(hierarchy_.get_class_entry_type(bytecode_.operand));
      case Op::kArraylength: pop_array(std::nullopt); return push_type(SlotType::kInt);
      case Op::kAthrow: pop_assignable(SlotType::make_class_type(kThrowableName)); return;
      case Op::kCheckcast: pop_object(); return push_type(hierarchy_.get_class_entry_type(bytecode_.operand));
      case Op::kInstanceof: pop_object(); return push_type(SlotType::kInt);
      case Op::kMonitorenter:
      case Op::kMonitorexit: code_.method.holder->major_version < kJava6 ? pop_object() : pop_reference(); return;
      default: return apply_table_effect();
    }
  }

  // Arithmetic, conversions and branches.
  void apply_table_effect() {
    const OpInfo& op_info = get_op_info(bytecode_.op);
    std::string_view operands = op_info.get_popped_types();
    for (auto type_code = operands.rbegin(); type_code != operands.rend(); ++type_code) {
      *type_code == 'L' ? pop_reference() : pop_assignable(make_primitive_type(*type_code));
    }
    for (char type_code : op_info.get_pushed_types()) push_type(make_primitive_type(type_code));
  }

  const CheckedCode& code_;
  const Hierarchy& hierarchy_;
  const ConstantPool& pool_;
  const Bytecode& bytecode_;
  TypeState& state_;
  bool has_changed_locals_ = false;
};

}  // namespace

TypeState make_entry_state(const CheckedCode& code) {
  const Method& method = code.method;
  TypeState state;
  state.locals.reserve(method.max_locals);
  state.stack.reserve(method.max_stack);
  if (!method.is_static()) {
    state.is_this_uninitialized = method.is_constructor() && method.holder->super != nullptr;
    append_type(state.locals,
                state.is_this_uninitialized ? SlotType::kUninitializedThis : code.hierarchy.get_current_type());
  }
  for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    append_type(state.locals, SlotType::make_descriptor_type(parameter));
  });
  return state;
}

bool apply_instruction(const CheckedCode& code, const Bytecode& bytecode, TypeState& state) {
  return InstructionChecker(code, bytecode, state).check_instruction();
}

}  // namespace tessera::vm::verifier
