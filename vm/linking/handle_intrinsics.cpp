// Signature-polymorphic methods. Each intrinsic has a separate Method for each erased descriptor, so that its frames
// can be scanned like any native method's.
#include <algorithm>
#include <map>

#include "vm/classfile/class_parser.h"
#include "vm/linking/call_sites.h"
#include "vm/linking/member_names.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm {
namespace {

// In the order of HandleIntrinsic, after kNone.
constexpr std::string_view kIntrinsicNames[] = {"invokeBasic", "linkToStatic", "linkToSpecial", "linkToVirtual",
                                                "linkToInterface"};

// Guarded by the boot metaspace's lock.
auto& intrinsics = *new std::map<std::pair<HandleIntrinsic, std::string>, Method*>;

std::string erase_descriptor(std::string_view type) {
  if (get_descriptor_type(type) == Type::kRef) return "Ljava/lang/Object;";
  return type == "V" ? "V" : std::string(1, static_cast<char>(get_stack_type(get_descriptor_type(type))));
}

}  // namespace

bool is_signature_polymorphic(const Method& method) {
  return method.flags.is_native() && method.flags.has_any_flag(AccessFlags::kVarargs) &&
         (method.holder->name == "java/lang/invoke/MethodHandle" ||
          method.holder->name == "java/lang/invoke/VarHandle");
}

Method* get_or_create_handle_intrinsic(NameAndType member) {
  const std::string_view* name = std::ranges::find(kIntrinsicNames, member.name);
  if (name == std::end(kIntrinsicNames)) return nullptr;
  auto intrinsic = static_cast<HandleIntrinsic>(name - kIntrinsicNames + 1);
  std::string descriptor = "(";
  std::string_view result =
      for_each_parameter(member.descriptor, [&](auto type) { descriptor += erase_descriptor(type); });
  descriptor += ')' + erase_descriptor(result);

  Class* holder = method_handle_class.get_if_loaded();
  return Loader::get_boot_loader().get_metaspace().run_with_arena([&](Arena& arena) {
    Method*& method = intrinsics[{intrinsic, descriptor}];
    if (method != nullptr) return method;
    method = arena.make_object<Method>();
    method->holder = holder;
    method->name = SymbolTable().intern_text(*name);
    method->descriptor = SymbolTable().intern_text(descriptor);
    method->flags.bits = AccessFlags::kNative | AccessFlags::kFinal | AccessFlags::kSynthetic |
                         (intrinsic != HandleIntrinsic::kInvokeBasic ? AccessFlags::kStatic : 0);
    method->handle_intrinsic = intrinsic;
    method->is_hidden = true;
    compute_signature_info(*method);
    method->entry = get_interpreted_entry(*method);
    return method;
  });
}

}  // namespace tessera::vm
