#include "vm/runtime/well_known.h"

#include <format>

#include "base/fatal.h"
#include "vm/metadata/member_lookup.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm {
namespace {

[[noreturn]] void report_missing_member(std::string_view holder, std::string_view member = {}) {
  base::report_fatal_error(std::format("this JDK is not supported: its class library lacks {} {}", holder, member));
}

}  // namespace

Class* KnownClass::load_and_cache_class(Thread& thread) const {
  Class* type = try_load_class(thread, Loader::get_boot_loader(), name_);
  if (type == nullptr) report_missing_member(name_);
  return type_ = type;
}

Class* KnownClass::get_initialized_class(Thread& thread) const {
  Class* type = get_class(thread);
  initialize_class(thread, type);
  return type;
}

Class* KnownClass::find_and_cache_class() const {
  Class* type = Loader::get_boot_loader().find_class(name_);
  if (type != nullptr) type_ = type;
  return type;
}

std::uint32_t KnownOffset::resolve_offset() const {
  const Class* holder = holder_.get_if_loaded();
  const Field* field = holder != nullptr ? holder->find_field(name_) : nullptr;
  if (field == nullptr) report_missing_member(holder != nullptr ? holder->name : "the class of", name_);
  return offset_ = field->offset;
}

Method* KnownMethod::get_method(Thread& thread) const {
  Class* holder = holder_.get_initialized_class(thread);
  if (method_ == nullptr) method_ = look_up_non_polymorphic_method(holder, {name_, descriptor_});
  if (method_ == nullptr) report_missing_member(holder->name, name_);
  return method_;
}

}  // namespace tessera::vm
