// MethodHandleNatives.
#include "vm/binding/native.h"
#include "vm/jit/driver/jit.h"
#include "vm/linking/call_sites.h"
#include "vm/linking/member_names.h"
#include "vm/linking/reflected_members.h"

namespace tessera::vm {
namespace {

constinit KnownClass field_class{"java/lang/reflect/Field"};
constinit KnownClass call_site_class{"java/lang/invoke/CallSite"};
constinit KnownField<Ref> call_site_target{call_site_class, "target"};

// MethodHandles.Lookup.UNCONDITIONAL: a public lookup, whose lookup class is unrelated to the member.
constexpr std::int32_t kUnconditionalMode = 0x20;

void init_member_from_reflection(Ref member, Ref reflection_object) {
  if (field_class.has_instance(reflection_object)) {
    bind_member_name(member, get_reflected_field(reflection_object));
  } else if (Method* method = get_reflected_method(reflection_object); !is_signature_polymorphic(*method)) {
    bind_member_name(member, method);
  }
}

Ref resolve_member_for_caller(Thread& thread, Handle member, Class* caller, std::int32_t mode, bool is_speculative) {
  bool has_constraints = caller != nullptr && (mode & kUnconditionalMode) == 0;
  return try_resolve_member_name(thread, member, caller, has_constraints, is_speculative) ? *member : Ref{};
}

std::int64_t get_member_field_offset(Ref member) { return member_field.get_value(member)->offset; }
Class* get_static_field_base(Ref member) { return member_field.get_value(member)->holder; }

void set_call_site_target(Thread& thread, Handle site, Ref target) {
  call_site_target.set_value(site, target);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  jit::notify_call_site_changed(thread, site);
}

const NativeTable kNatives{"java/lang/invoke/MethodHandleNatives",
                           {
                               make_native<do_nothing>("registerNatives"),
                               make_native<init_member_from_reflection>("init"),
                               make_native<expand_member_name>("expand"),
                               make_native<resolve_member_for_caller>("resolve"),
                               make_native<get_member_field_offset>("objectFieldOffset"),
                               make_native<get_member_field_offset>("staticFieldOffset"),
                               make_native<get_static_field_base>("staticFieldBase"),
                               make_native<describe_member_for_assertions>("getMemberVMInfo"),
                               make_native<return_zero>("getNamedCon"),
                               make_native<set_call_site_target>("setCallSiteTargetNormal"),
                               make_native<set_call_site_target>("setCallSiteTargetVolatile"),
                               make_native<do_nothing>("clearCallSiteContext"),
                           }};

}  // namespace
}  // namespace tessera::vm
