#include "vm/linking/call_sites.h"

#include <format>
#include <vector>

#include "vm/linking/access.h"
#include "vm/linking/constants.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loader_constraints.h"
#include "vm/linking/loading.h"
#include "vm/linking/member_names.h"
#include "vm/linking/recorded_errors.h"
#include "vm/linking/recursion.h"
#include "vm/linking/resolution.h"
#include "vm/metadata/descriptors.h"
#include "vm/metadata/reference_kinds.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/string_table.h"

namespace tessera::vm {
namespace {

constinit KnownClass natives_class{"java/lang/invoke/MethodHandleNatives"};
constinit KnownMethod find_method_type{natives_class, "findMethodHandleType",
                                       "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;"};
constinit KnownMethod link_handle_constant{
    natives_class, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;"};
constinit KnownMethod link_call_site{natives_class, "linkCallSite",
                                     "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                                     "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"};
constinit KnownMethod link_dynamic_constant{natives_class, "linkDynamicConstant",
                                            "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;"
                                            "Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"};
constinit KnownMethod link_polymorphic{natives_class, "linkMethod",
                                       "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
                                       "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"};

Class* resolve_descriptor(Thread& thread, Class* referrer, std::string_view descriptor) {
  Class* type = load_descriptor_class(thread, referrer, descriptor);
  check_class_access(thread, *referrer, *type);
  return type;
}

// The name and the type of a member or dynamic entry, as Java objects.
struct Signature {
  Signature(Thread& thread, Class* referrer, unsigned index) : name(thread), type(thread) {
    NameAndType member = referrer->pool.get_member(index);
    name.set_value(intern_java_string(thread, member.name));
    type.set_value(member.descriptor[0] == '(' ? create_method_type(thread, referrer, member.descriptor)
                                               : resolve_descriptor(thread, referrer, member.descriptor)->get_mirror());
  }

  Local name;
  Local type;
};

// The row of the BootstrapMethods attribute that a dynamic entry names.
const std::uint8_t* find_bootstrap_row(const Class& referrer, unsigned index) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the format checks require the attribute
  const std::uint8_t* row = referrer.find_attribute("BootstrapMethods").value().data() + 2;
  for (unsigned row_index = 0; row_index < referrer.pool.get_first_operand(index); ++row_index)
    row += 4 + 2 * read_u2(row + 2);
  return row;
}

// An Object[], or null if the row has no static arguments.
Ref resolve_static_arguments(Thread& thread, Class* referrer, const std::uint8_t* row) {
  if (read_u2(row + 2) == 0) return {};
  const ConstantPool& pool = referrer->pool;
  return build_array(thread, object_class.get_class(thread), read_u2(row + 2), [&](std::size_t argument_index) {
    unsigned constant_index = read_u2(row + 4 + 2 * argument_index);
    return pool.get_tag(constant_index) <= Tag::kDouble
               ? box_value(thread, get_ldc_type(pool, constant_index), pool.get_number(constant_index))
               : *resolve_object_constant(thread, referrer, constant_index);
  });
}

// Resolves the parts of a dynamic entry in the order of JVMS 5.4.3.6, and passes them and `extra_arguments` to
// `upcall`.
template <class... ExtraArguments>
Value invoke_bootstrap(Thread& thread, Class* referrer, unsigned index, const KnownMethod& upcall,
                       const ExtraArguments&... extra_arguments) {
  // Dynamic constants may be each other's arguments, in a cycle.
  check_recursion_depth(thread);
  Value result;
  bool has_result = try_run_action([&] {
    const std::uint8_t* row = find_bootstrap_row(*referrer, index);
    Handle method(resolve_object_constant(thread, referrer, read_u2(row)));
    Signature signature(thread, referrer, index);
    Local arguments(thread, resolve_static_arguments(thread, referrer, row));
    result = upcall(thread, referrer, index, method, signature.name, signature.type, arguments, extra_arguments...);
  });
  if (has_result) return result;
  if (is_throwable_instance(thread.pending_exception, "Error")) throw JavaThrow{};
  throw_wrapped_exception(thread, "BootstrapMethodError", Local(thread, thread.take_exception()));
}

// For the MethodHandle entry at `index`, whose method is named through `owner`.
void check_handle_tag(Thread& thread, const ConstantPool& pool, unsigned index, const Class& owner) {
  bool is_interface_reference = pool.get_tag(pool.get_handle_member_index(index)) == Tag::kInterfaceMethodRef;
  if (is_interface_reference == owner.is_interface()) return;
  NameAndType member = pool.get_member(pool.get_handle_member_index(index));
  throw_java_exception(
      thread, "IncompatibleClassChangeError",
      std::format("Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is "
                  "CONSTANT_{}MethodRef and should be CONSTANT_{}MethodRef",
                  owner.name, format_method("", member.name, member.descriptor), index,
                  is_interface_reference ? "Interface" : "", is_interface_reference ? "" : "Interface"));
}

// `link(appendix_box)` makes the upcall, and returns the MemberName to call.
const Adapter* make_adapter(Thread& thread, Class* referrer, bool has_receiver, FunctionRef<Value(Handle)> link) {
  Adapter adapter{};
  adapter.has_receiver = has_receiver;
  Metaspace& metaspace = *referrer->metaspace;
  bool is_linked = try_run_action([&] {
    Local appendix_box(thread, new_object_array(thread, 1));
    Local member(thread, link(appendix_box).get_ref());
    adapter.method = member_method.get_value(*member);
    initialize_class(thread, adapter.method->holder);
    if (!adapter.method->holder->metaspace->is_permanent()) metaspace.keep_alive(thread, member);
    if (Local appendix(thread, load_element(thread, *appendix_box, 0)); appendix) {
      adapter.appendix = metaspace.retain_object(thread, appendix);
    }
  });
  if (!is_linked) adapter.error = record_resolution_error(thread, *referrer);
  return metaspace.run_with_arena([&](Arena& arena) { return &(*arena.make_object<Adapter>() = adapter); });
}

}  // namespace

Ref create_method_type(Thread& thread, Class* referrer, std::string_view descriptor) {
  std::vector<Class*> parameters;
  auto resolve_type = [&](std::string_view name) { return resolve_descriptor(thread, referrer, name); };
  Class* result = resolve_type(
      for_each_parameter(descriptor, [&](std::string_view name) { parameters.push_back(resolve_type(name)); }));
  Local mirrors(thread, build_array(thread, class_class.get_class(thread), parameters.size(),
                                    [&](std::size_t index) { return parameters[index]->get_mirror(); }));
  return find_method_type(thread, result, mirrors).get_ref();
}

Ref create_handle_constant(Thread& thread, Class* referrer, unsigned index) {
  unsigned member_index = referrer->pool.get_handle_member_index(index);
  auto kind = static_cast<ReferenceKind>(referrer->pool.get_handle_kind(index));
  Class* owner = resolve_class(thread, referrer, referrer->pool.get_first_operand(member_index));
  // The member is resolved before the classes in its descriptor (JVMS 5.4.3.5).
  if (kind <= kPutStatic) {
    impose_field_constraints(thread, *referrer, *require_field(thread, owner, referrer->pool.get_member(member_index)));
  } else {
    check_handle_tag(thread, referrer->pool, index, *owner);
    resolve_method(thread, referrer, member_index, kind);
  }
  Signature signature(thread, referrer, member_index);
  return link_handle_constant(thread, referrer, std::int32_t{kind}, owner, signature.name, signature.type).get_ref();
}

Ref create_dynamic_constant(Thread& thread, Class* referrer, unsigned index) {
  return invoke_bootstrap(thread, referrer, index, link_dynamic_constant).get_ref();
}

const Adapter* link_dynamic_call(Thread& thread, Class* referrer, unsigned index) {
  return make_adapter(thread, referrer, false, [&](Handle appendix_box) {
    return invoke_bootstrap(thread, referrer, index, link_call_site, appendix_box);
  });
}

const Adapter* link_handle_call(Thread& thread, Class* referrer, unsigned index) {
  return make_adapter(thread, referrer, true, [&](Handle appendix_box) {
    Class* owner = resolve_method(thread, referrer, index, kInvokeVirtual)->holder;
    Signature signature(thread, referrer, index);
    return link_polymorphic(thread, referrer, std::int32_t{kInvokeVirtual}, owner, signature.name, signature.type,
                            appendix_box);
  });
}

}  // namespace tessera::vm
