// Links an instruction at its first execution. Threads may race here: they all write the same operands.

#include <format>

#include "vm/bytecode/bytecode.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/interpreter/handlers/intrinsics.h"
#include "vm/linking/call_sites.h"
#include "vm/linking/constants.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loading.h"
#include "vm/linking/recorded_errors.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/exceptions.h"
#include "vm/translated_code/code.h"

namespace tessera::vm::handlers {
namespace {

// Links again on every execution. Its distinct address tells the JIT that the operands are set.
void relink_instruction(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return link_instruction(pc, frame, thread);
}

class Linker {
 public:
  Linker(Thread& thread, Frame& frame)
      : thread_(thread),
        frame_(frame),
        method_(*frame.method),
        current_class_(frame.method->holder),
        instruction_(frame.pc->cast_to()),
        bytecode_(decode_bytecode(method_.bytecode, find_frame_code(frame)->get_site(frame.pc).bci)) {}

  // Returns the handler to run now.
  Handler link_site() {
    // A type test of null does not resolve its class (JVMS 6.5), so the instruction stays unlinked.
    if (is_type_test() && !frame_[instruction_.b].get_ref() &&
        find_resolved_entry<Class>(*current_class_, bytecode_.operand) == nullptr) {
      return get_type_test_handler();
    }
    Handler handler = choose_handler();
    // While this thread initializes a class, other threads must still enter the linker and wait, unless they have
    // already waited to enter one of its static methods.
    const bool can_patch_handler = required_class_ == nullptr || required_class_->is_initialized() ||
                                   (required_class_ == current_class_ && method_.is_static());
    __atomic_store_n(&instruction_.handler, can_patch_handler ? handler : relink_instruction, __ATOMIC_RELEASE);
    return handler;
  }

 private:
  Handler choose_handler() {
    if (bytecode_.is_invoke()) return link_call();
    switch (bytecode_.op) {
      case Op::kLdc: return link_constant();
      case Op::kNew: return link_new();
      case Op::kNewarray: return link_new_array(get_primitive_array_class(bytecode_.get_newarray_type()));
      case Op::kAnewarray: return link_new_array(get_or_create_array_class(thread_, resolve_operand_class()));
      case Op::kMultianewarray: get_wide_instruction().type = resolve_operand_class(); return execute_multianewarray;
      case Op::kCheckcast:
      case Op::kInstanceof: return link_type_test();
      default: return link_field_access();
    }
  }

  bool is_type_test() const { return bytecode_.op == Op::kCheckcast || bytecode_.op == Op::kInstanceof; }
  Handler get_type_test_handler() const {
    return bytecode_.op == Op::kCheckcast ? execute_checkcast : execute_instanceof;
  }

  WideInstruction& get_wide_instruction() const { return instruction_.cast_to<WideInstruction>(); }
  Class* resolve_operand_class() const { return resolve_class(thread_, current_class_, bytecode_.operand); }
  Class* resolve_owner() const {
    return resolve_class(thread_, current_class_, current_class_->pool.get_first_operand(bytecode_.operand));
  }

  void ensure_initialized(Class* type) {
    initialize_class(thread_, type);
    required_class_ = type;
  }

  Handler link_constant() {
    const Ref* root = resolve_object_constant(thread_, current_class_, bytecode_.operand);
    if (get_ldc_type(current_class_->pool, bytecode_.operand) == Type::kRef) {
      get_wide_instruction().root = root;
      return load_root;
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a primitive constant resolves to its wrapper
    get_wide_instruction().constant = unbox_object(thread_, *root).value().value;
    return load_wide_constant;
  }

  // An instruction keeps the first allocation site id that any thread assigns to it.
  void set_header(const Class& type) const {
    static std::atomic<std::uint32_t> site_count;
    auto site = static_cast<gc::SiteId>(site_count++ % INT32_MAX + 1);
    std::uint64_t unset_bits = 0;
    std::atomic_ref(get_wide_instruction().header.bits)
        .compare_exchange_strong(unset_bits, gc::Header::make_initial(type.id, site).bits);
  }

  Handler link_new() {
    Class* type = resolve_operand_class();
    if (type->flags.is_abstract()) throw_java_exception(thread_, "InstantiationError", type->get_java_name());
    ensure_initialized(type);
    set_header(*type);
    instruction_.c = static_cast<std::int32_t>(type->instance_bytes);
    return execute_new;
  }

  Handler link_new_array(const Class* type) {
    set_header(*type);
    instruction_.c = static_cast<std::int32_t>(get_size_shift(type->component->type));
    return execute_newarray;
  }

  Handler link_type_test() {
    auto& test = instruction_.cast_to<TypeTestInstruction>();
    test.type = resolve_operand_class();
    test.c = static_cast<std::int32_t>(test.type->id);
    return get_type_test_handler();
  }

  void check_final_update(const Field& field) const {
    const bool is_static = field.flags.is_static();
    std::string origin;
    if (field.holder != current_class_) {
      origin = std::format("class ({}) than the field's declaring class", current_class_->get_java_name());
    } else if (current_class_->major_version >= 53 &&
               !(is_static ? method_.is_class_initializer() : method_.is_constructor())) {
      origin =
          std::format("method ({}) than the initializer method {} ", method_.name, is_static ? "<clinit>" : "<init>");
    } else {
      return;
    }
    throw_java_exception(
        thread_, "IllegalAccessError",
        std::format("Update to {} final field {}.{} attempted from a different {}", is_static ? "static" : "non-static",
                    resolve_owner()->get_java_name(), field.name, origin));
  }

  Handler link_field_access() {
    const Field& field = *resolve_field(thread_, current_class_, bytecode_.operand);
    bool is_static = bytecode_.op == Op::kGetstatic || bytecode_.op == Op::kPutstatic;
    bool is_put = bytecode_.op == Op::kPutstatic || bytecode_.op == Op::kPutfield;
    if (field.flags.is_static() != is_static) {
      throw_java_exception(thread_, "IncompatibleClassChangeError",
                           std::format("Expected {} field {}.{}", is_static ? "static" : "non-static",
                                       resolve_owner()->get_java_name(), field.name));
    }
    if (is_put && field.flags.is_final()) check_final_update(field);
    if (is_static) {
      ensure_initialized(field.holder);
      get_wide_instruction().root = field.holder->mirror_slot;
    }
    instruction_.c = static_cast<std::int32_t>(field.offset);
    return select_field_handler(field, is_put);
  }

  ReferenceKind get_reference_kind() const {
    switch (bytecode_.op) {
      case Op::kInvokestatic: return kInvokeStatic;
      case Op::kInvokespecial: return kInvokeSpecial;
      case Op::kInvokeinterface: return kInvokeInterface;
      default: return kInvokeVirtual;
    }
  }

  // For a call whose receiver must implement the interface at `interface_index`, which is resolved.
  Handler link_checked_call(Method* method, unsigned interface_index, unsigned special_bit) {
    auto& site = instruction_.cast_to<CallInstruction>();
    site.method = method;
    site.c = static_cast<std::int32_t>(site.get_slot_count() | special_bit |
                                       interface_index << CallInstruction::kInterfaceIndexShift);
    return select_call_handler(Dispatch::kInterface, site.get_slot_count());
  }

  Handler link_call() {
    auto& site = instruction_.cast_to<CallInstruction>();
    if (bytecode_.op == Op::kInvokedynamic) return link_adapter(link_dynamic_call);
    Method* method = resolve_method(thread_, current_class_, bytecode_.operand, get_reference_kind());
    if (is_signature_polymorphic(*method) && method->handle_intrinsic == HandleIntrinsic::kNone) {
      return link_adapter(link_handle_call);
    }
    Dispatch dispatch = Dispatch::kSpecial;
    if (method->is_static()) {
      ensure_initialized(method->holder);
      dispatch = Dispatch::kStatic;
    } else if (bytecode_.op == Op::kInvokespecial) {
      method = select_special_method(thread_, *current_class_, *resolve_owner(), method);
      if (current_class_->is_interface() && !method->is_constructor()) {
        resolve_class(thread_, current_class_, current_class_->this_index);
        return link_checked_call(method, current_class_->this_index, CallInstruction::kSpecialBit);
      }
    } else if (bytecode_.op == Op::kInvokeinterface &&
               (is_statically_bound(*method) || method->holder != resolve_owner())) {
      return link_checked_call(method, current_class_->pool.get_first_operand(bytecode_.operand), 0);
    } else if (!is_statically_bound(*method)) {
      dispatch = method->holder->is_interface() ? Dispatch::kInterface : Dispatch::kVirtual;
    }
    site.method = method;
    Handler intrinsic = dispatch <= Dispatch::kSpecial ? select_bound_call_intrinsic(site) : nullptr;
    return intrinsic != nullptr ? intrinsic : select_call_handler(dispatch, site.c);
  }

  Handler link_adapter(const Adapter* (*create_adapter)(Thread&, Class*, unsigned)) {
    std::atomic_ref cached_adapter(instruction_.cast_to<CallInstruction>().adapter);
    if (const Adapter* expected = nullptr; cached_adapter.load() == expected) {
      // Only the thread whose result is installed throws its original error.
      if (!cached_adapter.compare_exchange_strong(expected, create_adapter(thread_, current_class_, bytecode_.operand)))
        thread_.take_exception();
      if (thread_.pending_exception) throw JavaThrow{};
    }
    if (const Ref* error = cached_adapter.load()->error) throw_resolution_error(thread_, error);
    return select_call_handler(Dispatch::kAdapter, instruction_.c);
  }

  Thread& thread_;
  Frame& frame_;
  const Method& method_;
  Class* current_class_;
  Instruction& instruction_;
  Bytecode bytecode_;
  Class* required_class_ = nullptr;
};

// Null if an exception is pending.
[[gnu::noinline]] Handler link_top_frame(Thread& thread) {
  Handler handler = nullptr;
  try_run_action([&] { handler = Linker(thread, *thread.top_frame).link_site(); });
  return handler;
}

}  // namespace

void link_instruction(const Instruction* pc, Frame& frame, Thread& thread) {
  frame.pc = pc;
  thread.top_frame = &frame;
  Handler handler = link_top_frame(thread);
  [[gnu::musttail]] return (handler != nullptr ? handler : unwind_stack)(pc, frame, thread);
}

}  // namespace tessera::vm::handlers
