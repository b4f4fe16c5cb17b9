// jdk.internal.reflect.ConstantPool, through which Java parses annotations. Its handle on a pool is the class's mirror.
#include <algorithm>

#include "vm/binding/native.h"
#include "vm/linking/loading.h"
#include "vm/linking/reflected_members.h"
#include "vm/linking/resolution.h"
#include "vm/natives/reflection/members.h"
#include "vm/runtime/attribute_values.h"

namespace tessera::vm {
namespace {

constinit KnownClass pool_class{"jdk/internal/reflect/ConstantPool"};
constinit KnownField<Ref> pool_owner{pool_class, "constantPoolOop"};

constexpr std::initializer_list<Tag> kMemberTags = {Tag::kFieldRef, Tag::kMethodRef, Tag::kInterfaceMethodRef};

void require_in_bounds(Thread& thread, const ConstantPool& pool, unsigned index) {
  if (index == 0 || index >= pool.size()) {
    throw_java_exception(thread, "IllegalArgumentException", "Constant pool index out of bounds");
  }
}

Ref new_pool_object(Thread& thread, Class* self) {
  if (self->is_array() || self->is_primitive()) return {};
  Ref object = new_instance(thread, pool_class.get_initialized_class(thread));
  pool_owner.set_value(object, self->get_mirror());
  return object;
}

Ref new_strings(Thread& thread, std::initializer_list<std::string_view> texts) {
  return build_array(thread, string_class.get_class(thread), texts.size(),
                     [&](std::size_t index) { return intern_java_string(thread, texts.begin()[index]); });
}

std::int32_t get_pool_size(Ref, Class* owner) { return owner->pool.size(); }

std::int8_t get_tag_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  require_in_bounds(thread, owner->pool, index);
  return static_cast<std::int8_t>(owner->pool.get_tag(index));
}

template <class T, Tag kTag>
T get_number_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, {kTag});
  return owner->pool.get_number(index).get_as<T>();
}

Ref get_utf8_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, {Tag::kUtf8});
  return intern_java_string(thread, owner->pool.get_utf8(index));
}

Ref get_string_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, {Tag::kString});
  return intern_java_string(thread, owner->pool.get_text(index));
}

template <bool kLoad>
Class* get_class_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, {Tag::kClass});
  return kLoad ? resolve_class(thread, owner, index) : find_loaded_class(*owner->loader, owner->pool.get_text(index));
}

template <bool kLoad>
Ref get_method_at(Thread& thread, Ref self, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, {Tag::kMethodRef, Tag::kInterfaceMethodRef});
  Class* holder = get_class_at<kLoad>(thread, self, owner, owner->pool.get_first_operand(index));
  if (holder == nullptr) return {};
  Method* method = look_up_method(holder, owner->pool.get_member(index));
  if (method == nullptr) throw_java_exception(thread, "RuntimeException", "Unable to look up method in target class");
  return new_reflected_method(thread, method);
}

template <bool kLoad>
Ref get_field_at(Thread& thread, Ref self, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, {Tag::kFieldRef});
  Class* holder = get_class_at<kLoad>(thread, self, owner, owner->pool.get_first_operand(index));
  if (holder == nullptr) return {};
  Field* field = look_up_field(holder, owner->pool.get_member(index));
  if (field == nullptr) throw_java_exception(thread, "RuntimeException", "Unable to look up field in target class");
  return new_reflected_field(thread, field);
}

Ref get_member_info_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  const ConstantPool& pool = owner->pool;
  require_constant(thread, pool, index, kMemberTags);
  return new_strings(thread, {pool.get_text(pool.get_first_operand(index)), pool.get_member(index).name,
                              pool.get_member(index).descriptor});
}

std::int32_t get_class_index_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, kMemberTags);
  return owner->pool.get_first_operand(index);
}

std::int32_t get_name_and_type_index_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  if (owner->pool.get_tag(index) != Tag::kInvokeDynamic) require_constant(thread, owner->pool, index, kMemberTags);
  return owner->pool.get_second_operand(index);
}

Ref get_name_and_type_at(Thread& thread, Ref, Class* owner, std::int32_t index) {
  require_constant(thread, owner->pool, index, {Tag::kNameAndType});
  auto [name, descriptor] = owner->pool.get_name_and_type(index);
  return new_strings(thread, {name, descriptor});
}

const NativeTable kClassNatives{"java/lang/Class", {make_native<new_pool_object>("getConstantPool")}};
const NativeTable kPoolNatives{"jdk/internal/reflect/ConstantPool",
                               {
                                   make_native<get_pool_size>("getSize0"),
                                   make_native<get_tag_at>("getTagAt0"),
                                   make_native<get_number_at<std::int32_t, Tag::kInteger>>("getIntAt0"),
                                   make_native<get_number_at<std::int64_t, Tag::kLong>>("getLongAt0"),
                                   make_native<get_number_at<float, Tag::kFloat>>("getFloatAt0"),
                                   make_native<get_number_at<double, Tag::kDouble>>("getDoubleAt0"),
                                   make_native<get_utf8_at>("getUTF8At0"),
                                   make_native<get_string_at>("getStringAt0"),
                                   make_native<get_class_at<true>>("getClassAt0"),
                                   make_native<get_class_at<false>>("getClassAtIfLoaded0"),
                                   make_native<get_method_at<true>>("getMethodAt0"),
                                   make_native<get_method_at<false>>("getMethodAtIfLoaded0"),
                                   make_native<get_field_at<true>>("getFieldAt0"),
                                   make_native<get_field_at<false>>("getFieldAtIfLoaded0"),
                                   make_native<get_member_info_at>("getMemberRefInfoAt0"),
                                   make_native<get_class_index_at>("getClassRefIndexAt0"),
                                   make_native<get_name_and_type_index_at>("getNameAndTypeRefIndexAt0"),
                                   make_native<get_name_and_type_at>("getNameAndTypeRefInfoAt0"),
                               }};

}  // namespace

void require_constant(Thread& thread, const ConstantPool& pool, unsigned index, std::initializer_list<Tag> tags) {
  require_in_bounds(thread, pool, index);
  if (std::ranges::find(tags, pool.get_tag(index)) == tags.end()) {
    throw_java_exception(thread, "IllegalArgumentException", "Wrong type at constant pool index");
  }
}

}  // namespace tessera::vm
