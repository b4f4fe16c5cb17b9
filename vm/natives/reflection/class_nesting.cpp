// The natives of java.lang.Class that relate classes: inner and outer, nests, and sealed hierarchies.

#include <algorithm>
#include <format>

#include "vm/binding/native.h"
#include "vm/linking/access.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/attribute_values.h"

namespace tessera::vm {
namespace {

// A row of the InnerClasses attribute. The first three are constant pool indices, or 0.
struct InnerClassEntry {
  unsigned inner_index, outer_index, simple_name_index, flags;
};

std::vector<InnerClassEntry> parse_inner_classes(const Class& type) {
  std::vector<InnerClassEntry> rows;
  if (std::optional<Bytes> table = type.find_attribute("InnerClasses")) {
    ByteReader reader(*table);
    for (unsigned remaining_count = reader.consume_u2(); remaining_count > 0; --remaining_count) {
      rows.push_back({reader.consume_u2(), reader.consume_u2(), reader.consume_u2(), reader.consume_u2()});
    }
  }
  return rows;
}

// Whether constant pool entry `index` of `holder` names `expected`.
bool is_entry_for_class(const Class& holder, unsigned index, const Class& expected) {
  // A hidden class's own entry has the name from its class file.
  return index != 0 &&
         (holder.pool.get_text(index) == expected.name || (&holder == &expected && index == holder.this_index));
}

std::optional<InnerClassEntry> find_own_entry(const Class& type) {
  for (const InnerClassEntry& row : parse_inner_classes(type)) {
    if (is_entry_for_class(type, row.inner_index, type)) return row;
  }
  return std::nullopt;
}

[[noreturn]] void throw_inner_classes_mismatch(Thread& thread, const Class& outer, const Class& inner) {
  throw_java_exception(
      thread, "IncompatibleClassChangeError",
      std::format("{} and {} disagree on InnerClasses attribute", outer.get_java_name(), inner.get_java_name()));
}

// Null for a class that cannot be loaded, which the lists of nest members and permitted subclasses leave out.
Class* try_resolve_class(Thread& thread, Class* from, unsigned index) {
  Class* resolved_class = nullptr;
  if (!try_run_action([&] { resolved_class = resolve_class(thread, from, index); })) {
    if (is_throwable_instance(thread.pending_exception, "VirtualMachineError")) throw JavaThrow{};
    thread.take_exception();
  }
  return resolved_class;
}

std::int32_t get_class_modifiers(Class* self) {
  constexpr int kFinalAbstract = AccessFlags::kFinal | AccessFlags::kAbstract;
  constexpr int kVisibility = AccessFlags::kPublic | AccessFlags::kPrivate | AccessFlags::kProtected;
  if (self->is_primitive()) return AccessFlags::kPublic | kFinalAbstract;
  if (self->is_array()) return (get_class_modifiers(self->component) & kVisibility) | kFinalAbstract;
  if (self->modifiers_plus_one == 0) {
    std::optional<InnerClassEntry> row = find_own_entry(*self);
    self->modifiers_plus_one =
        ((row ? row->flags : self->flags.bits) & ~(AccessFlags::kSuper | AccessFlags::kModule)) + 1;
  }
  return self->modifiers_plus_one - 1;
}

Class* get_declaring_class(Thread& thread, Class* self) {
  std::optional<InnerClassEntry> own_entry = find_own_entry(*self);
  if (!own_entry || own_entry->outer_index == 0) return nullptr;
  Class* outer = resolve_class(thread, self, own_entry->outer_index);
  auto is_matching_entry = [&](const InnerClassEntry& row) {
    return is_entry_for_class(*outer, row.inner_index, *self) && is_entry_for_class(*outer, row.outer_index, *outer) &&
           resolve_class(thread, outer, row.inner_index) == self;
  };
  if (std::ranges::none_of(parse_inner_classes(*outer), is_matching_entry))
    throw_inner_classes_mismatch(thread, *outer, *self);
  return outer;
}

Ref get_declared_classes(Thread& thread, Class* self) {
  std::vector<Class*> members;
  for (const InnerClassEntry& row : parse_inner_classes(*self)) {
    if (row.inner_index != 0 && is_entry_for_class(*self, row.outer_index, *self))
      members.push_back(resolve_class(thread, self, row.inner_index));
  }
  return new_class_array(thread, members);
}

Ref get_simple_binary_name(Thread& thread, Class* self) {
  std::optional<InnerClassEntry> row = find_own_entry(*self);
  return row && row->simple_name_index != 0 ? intern_java_string(thread, self->pool.get_utf8(row->simple_name_index))
                                            : Ref{};
}

// The class, and the method's name and descriptor or two nulls.
Ref get_enclosing_method(Thread& thread, Class* self) {
  std::optional<Bytes> contents = self->find_attribute("EnclosingMethod");
  if (!contents) return {};
  Local result(thread, new_object_array(thread, 3));
  store_element(thread, result, 0, resolve_class(thread, self, read_u2(contents->data()))->get_mirror());
  if (unsigned method = read_u2(contents->data() + 2); method != 0) {
    auto [name, descriptor] = self->pool.get_name_and_type(method);
    store_element(thread, result, 1, intern_java_string(thread, name));
    store_element(thread, result, 2, intern_java_string(thread, descriptor));
  }
  return *result;
}

Class* get_receiver_nest_host(Thread& thread, Class* self) { return resolve_nest_host(thread, self); }

Ref get_nest_members(Thread& thread, Class* self) {
  Class* host = resolve_nest_host(thread, self);
  std::vector<Class*> members{host};
  for (unsigned index : parse_index_list(host->find_attribute("NestMembers"))) {
    Class* member = try_resolve_class(thread, host, index);
    if (member != nullptr && resolve_nest_host(thread, member) == host) members.push_back(member);
  }
  return new_class_array(thread, members);
}

Ref get_permitted_subclasses(Thread& thread, Class* self) {
  constexpr unsigned kFirstSealedVersion = 61;
  std::optional<Bytes> contents = self->find_attribute("PermittedSubclasses");
  if (!contents || self->major_version < kFirstSealedVersion) return {};
  std::vector<Class*> subclasses;
  for (unsigned index : parse_index_list(contents)) {
    Class* subclass = try_resolve_class(thread, self, index);
    if (subclass != nullptr && !subclass->is_array()) subclasses.push_back(subclass);
  }
  return new_class_array(thread, subclasses);
}

const NativeTable kClassNatives{"java/lang/Class",
                                {
                                    make_native<get_class_modifiers>("getModifiers"),
                                    make_native<get_declaring_class>("getDeclaringClass0"),
                                    make_native<get_declared_classes>("getDeclaredClasses0"),
                                    make_native<get_simple_binary_name>("getSimpleBinaryName0"),
                                    make_native<get_enclosing_method>("getEnclosingMethod0"),
                                    make_native<get_receiver_nest_host>("getNestHost0"),
                                    make_native<get_nest_members>("getNestMembers0"),
                                    make_native<get_permitted_subclasses>("getPermittedSubclasses0"),
                                }};

}  // namespace
}  // namespace tessera::vm
