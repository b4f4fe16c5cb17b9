// Fields, array elements, allocation and type tests.
#include "vm/interpreter/profile.h"
#include "vm/jit/frontend/parser.h"
#include "vm/jit/options/flags.h"
#include "vm/linking/loading.h"
#include "vm/linking/resolution.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm::jit {
namespace {

using enum Condition;

// A method with this many compilations stops constant-folding call site targets.
constexpr unsigned kMaxCompilationsWithCallSites = 8;

Type to_element_type(int offset_from_int_opcode) { return static_cast<Type>("IJFDLBCS"[offset_from_int_opcode]); }

bool is_boot_class(const Class& type, std::string_view name) { return type.name == name && type.loader->is_boot(); }

// Before version 53, any method of a class may assign its final fields. The test is conservative: it takes every byte
// with the value of the opcode for an instruction.
bool may_be_reassigned(const Field& field) {
  const Class& holder = *field.holder;
  if (holder.major_version >= 53) return false;
  const auto opcode = static_cast<std::uint8_t>(field.flags.is_static() ? Op::kPutstatic : Op::kPutfield);
  for (const Method& method : holder.methods) {
    if (field.flags.is_static() ? method.is_class_initializer() : method.is_constructor()) continue;
    const Bytes code = method.bytecode;
    for (std::size_t bci = 0; bci + 2 < code.size(); ++bci) {
      if (code[bci] != opcode) continue;
      const unsigned index = read_u2(&code[bci + 1]);
      if (holder.pool.get_tag(index) == Tag::kFieldRef && holder.pool.get_member(index).name == field.name) return true;
    }
  }
  return false;
}

bool is_immutable(const Field& field) {
  const Class& holder = *field.holder;
  if (!field.flags.is_final() || is_boot_class(holder, "java/lang/System")) return false;
  if (is_trusted_final(field)) return !may_be_reassigned(field);
  return is_boot_class(holder, "java/lang/String") ||
         (holder.loader->is_boot() && holder.get_package() == "java/lang/invoke");
}

RefType make_ref_type(Class* klass) {
  if (klass == nullptr || klass->get_element_class()->is_interface()) return {};
  const Class* element = klass->get_element_class();
  return {klass, element->is_primitive() || element->flags.is_final(), false};
}

// The only class that the profile has seen, or null.
Class* find_monomorphic_class(const TypeProfile* profile) {
  if (profile == nullptr || !*flags::UseTypeProfile) return nullptr;
  return profile->counts[0] != 0 && profile->counts[1] == 0 && profile->other_count == 0
             ? find_live_class(profile->classes[0])
             : nullptr;
}

}  // namespace

RefType Parser::get_declared_type(const Class& context, std::string_view descriptor) const {
  if (get_descriptor_type(descriptor) != Type::kRef || descriptor == "Ljava/lang/Object;") return {};
  return make_ref_type(find_loaded_class(*context.loader, extract_class_name(descriptor)));
}

// Null after a trap.
Class* Parser::get_resolved_class_or_trap() {
  Class* type = find_resolved_entry<Class>(*method_->holder, bytecode_.operand);
  if (type == nullptr) add_trap(DeoptReason::kUnlinked);
  return type;
}

// Code compiled during a static initializer is valid only for the initializing thread, and is recompiled once the class
// is initialized.
void Parser::check_initialized(Class* type) {
  if (type->is_initialized()) return;
  const auto* field = static_cast<const void*>(&type->initializing_thread);
  Node* initializer = builder_.add_load({graph_.get_address_constant(field), 0, Type::kLong, field});
  builder_.compilation.add_class_dependency(type);
  add_guard({kEqual, initializer, builder_.add_node(Opcode::kThread, Kind::kLong, {})}, DeoptReason::kUnlinked);
}

void Parser::parse_field_access() {
  if (!is_linked(*method_, bytecode_.bci)) return add_trap(DeoptReason::kUnlinked);
  const Field& field = *find_resolved_entry<Field>(*method_->holder, bytecode_.operand);
  const bool is_store = bytecode_.op == Op::kPutfield || bytecode_.op == Op::kPutstatic;
  if (field.flags.is_static()) check_initialized(field.holder);
  Node* value = is_store ? pop_operand(to_kind(field.type)) : nullptr;
  Node* base =
      field.flags.is_static() ? builder_.compilation.get_mirror_constant(field.holder) : pop_operand(Kind::kRef);
  check_non_null(base);
  if (!is_store) return push_operand(load_field(base, field));
  builder_.add_store(Address::from_field(base, field), value, field.flags.is_volatile() ? Node::kVolatile : 0);
  if (field.holder->is_hidden && field.flags.is_final()) builder_.record_final_store(base, &field, value);
}

Node* Parser::load_field(Node* base, const Field& field) {
  if (*flags::FoldConstants) {
    Node* constant_value =
        base->is_object_constant() ? fold_constant_field(base, field) : builder_.find_final_value(base, &field);
    if (constant_value != nullptr) return constant_value;
  }
  const unsigned flags = (field.flags.is_volatile() ? Node::kVolatile : 0) | (is_referent(field) ? Node::kWeak : 0);
  Node* value = builder_.add_load(Address::from_field(base, field), flags);
  value->ref_type = get_declared_type(*field.holder, field.descriptor);
  return value;
}

// Null if the field may still change.
Node* Parser::fold_constant_field(Node* base, const Field& field) {
  Compilation& compilation = builder_.compilation;
  if (!field.flags.is_static() && !base->ref_type.klass->is_subtype_of(field.holder)) return nullptr;
  if (field.flags.is_static() && !field.holder->is_initialized()) return nullptr;
  const bool is_final = is_immutable(field);
  if (!is_final && !field.is_stable) return nullptr;
  if (is_boot_class(*field.holder, "java/lang/invoke/CallSite") && field.name == "target") {
    if (MethodRecord::get_or_create(*compilation.code->method).compilation_count >= kMaxCompilationsWithCallSites)
      return nullptr;
    compilation.assume_call_site_target(base->get_constant_object());
  }
  Node* value = compilation.load_constant(base, field.offset, field.type);
  if (value == nullptr || (!is_final && value->is_constant(0))) return nullptr;
  if (field.is_stable && value->is_object_constant()) {
    value->index = static_cast<std::int32_t>(std::string_view(field.descriptor).find_first_not_of('['));
  }
  return value;
}

Address Parser::pop_checked_element_address(Type type) {
  Node* index = pop_operand(Kind::kInt);
  Node* array = pop_operand(Kind::kRef);
  check_non_null(array);
  Node* length = builder_.add_array_length(array);
  add_check({kBelow, index, length}, CheckError::kIndex, {index, length});
  return Address::from_element(array, index, type);
}

void Parser::parse_element_load() {
  const Address element = pop_checked_element_address(to_element_type(bytecode_.op - Op::kIaload));
  Node* array = element.base;
  // A constant's `index` is how many of its dimensions are @Stable.
  if (array->is_object_constant() && array->index > 0 && element.index->is_constant() &&
      static_cast<std::uint64_t>(element.index->value) <
          static_cast<std::uint64_t>(array->get_constant_object().get_length())) {
    const std::size_t offset = gc::kArrayBase + (element.index->value << element.shift);
    Node* value = builder_.compilation.load_constant(array, offset, element.type);
    if (value != nullptr && !value->is_constant(0)) {
      if (value->is_object_constant()) value->index = array->index - 1;
      return push_operand(value);
    }
  }
  Node* value = builder_.add_load(element);
  const Class* array_class = builder_.compute_type(array).klass;
  if (element.type == Type::kRef && array_class != nullptr) value->ref_type = make_ref_type(array_class->component);
  push_operand(value);
}

void Parser::parse_element_store() {
  const Type type = to_element_type(bytecode_.op - Op::kIastore);
  Node* value = pop_operand(to_kind(type));
  const Address element = pop_checked_element_address(type);
  if (type == Type::kRef) check_storable(element.base, value);
  if (type == Type::kByte && !builder_.compute_range(value).is_within(get_type_range(Type::kBoolean))) {
    const Test is_boolean{kInstance, element.base, get_type_test_operand(get_primitive_array_class(Type::kBoolean))};
    value = builder_.add_select(is_boolean, builder_.add_narrowing(value, Type::kBoolean), value);
  }
  builder_.add_store(element, value);
}

void Parser::check_storable(Node* array, Node* value) {
  Test store_test{kStorable, value, array};
  if (builder_.evaluate_test(store_test) == true) return;
  // Speculates that the array's class is exactly its declared class, as it usually is.
  Class* declared_class = builder_.compute_type(array).klass;
  if (declared_class != nullptr && declared_class->is_array() && !has_trapped(DeoptReason::kWrongType)) {
    add_guard({kInstance, array, builder_.create_class_operand(declared_class, true)}, DeoptReason::kWrongType);
  }
  const RefType type = builder_.compute_type(array);
  if (type.is_exact && type.klass->is_array() && !type.klass->component->is_primitive()) {
    store_test = {kCastable, value, get_type_test_operand(type.klass->component)};
  }
  add_check(store_test, CheckError::kStore, {value});
}

Node* Parser::add_new_instance(Class* type, gc::SiteId site) {
  builder_.compilation.add_class_dependency(type);
  Node* object = graph_.create_node(Opcode::kNew, Kind::kRef);
  object->value = static_cast<std::int64_t>(gc::Header::make_initial(type->id, site).bits);
  object->index = static_cast<std::int32_t>(type->instance_bytes);
  object->ref_type = {type, true, true};
  return add_safepoint(object);
}

Node* Parser::add_new_array(Node* length, Node* header, Type element, RefType type) {
  Node* array = graph_.create_node(Opcode::kNewArray, Kind::kRef, {length, header});
  array->type = element;
  array->ref_type = {type.klass, type.is_exact, true};
  return add_safepoint(array);
}

Node* Parser::add_new_array(Node* length, Class* array_class, gc::SiteId site) {
  builder_.compilation.add_class_dependency(array_class);
  Node* header =
      graph_.get_long_constant(static_cast<std::int64_t>(gc::Header::make_initial(array_class->id, site).bits));
  return add_new_array(length, header, array_class->component->type, {array_class, true, true});
}

void Parser::parse_allocation() {
  if (!is_linked(*method_, bytecode_.bci)) return add_trap(DeoptReason::kUnlinked);
  Class* type = bytecode_.op == Op::kNewarray ? get_primitive_type_class(bytecode_.get_newarray_type())
                                              : get_resolved_class_or_trap();
  if (bytecode_.op == Op::kMultianewarray) {
    std::vector<Node*> arguments(bytecode_.second_operand + 1, graph_.get_int_constant(bytecode_.second_operand));
    for (int dimension = bytecode_.second_operand; dimension > 0; --dimension)
      arguments[dimension] = pop_operand(Kind::kInt);
    Node* array = call_runtime(RuntimeEntry::kNewMultiArray, reinterpret_cast<std::int64_t>(type), arguments);
    array->ref_type = {type, true, true};
    return push_operand(array);
  }
  const gc::SiteId site = get_allocation_site(*method_, bytecode_.bci);
  if (bytecode_.op == Op::kNew) {
    check_initialized(type);
    return push_operand(add_new_instance(type, site));
  }
  push_operand(add_new_array(pop_operand(Kind::kInt), type->array_class.load(std::memory_order_acquire), site));
}

// Compares the class id alone where no other class can match.
Node* Parser::get_type_test_operand(Class* type) {
  const Class* element = type->get_element_class();
  const bool is_exact =
      element->is_primitive() || element->flags.is_final() ||
      (!element->is_interface() && element->super != nullptr && builder_.compilation.assume_no_subclass(element));
  return builder_.create_class_operand(type, is_exact);
}

void Parser::parse_type_test() {
  const bool is_cast = bytecode_.op == Op::kCheckcast;
  Node* object = pop_operand(Kind::kRef);
  Class* target_class = find_resolved_entry<Class>(*method_->holder, bytecode_.operand);
  if (target_class == nullptr) {
    // Null passes without loading the class.
    add_guard({kEqual, object, graph_.get_null_constant()}, DeoptReason::kUnlinked);
    return push_operand(is_cast ? graph_.get_null_constant() : graph_.get_int_constant(0));
  }
  Test test{is_cast ? kCastable : kInstance, object, get_type_test_operand(target_class)};
  const TypeProfile* profile = find_type_profile(*method_, bytecode_.bci);
  Test simplified_test = test;
  if (!builder_.evaluate_test(simplified_test) && !has_trapped(DeoptReason::kWrongType)) {
    if (is_cast && profile != nullptr && profile->null_count == 0 && *flags::UseTypeProfile) {
      add_guard({kNotEqual, object, graph_.get_null_constant()}, DeoptReason::kWrongType);
    }
    Class* profiled_class = find_monomorphic_class(profile);
    if (profiled_class != nullptr && !test.right->has_flag(Node::kExact) &&
        profiled_class->is_subtype_of(target_class)) {
      add_guard({kCastable, object, builder_.create_class_operand(profiled_class, true)}, DeoptReason::kWrongType);
    }
  }
  if (!is_cast) return push_operand(builder_.materialize_boolean(test));
  add_check(test, CheckError::kCast, {object, graph_.get_address_constant(target_class)});
  push_operand(object);
}

}  // namespace tessera::vm::jit
