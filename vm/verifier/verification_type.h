// The verifier's types (JVMS 4.10.1.2) and their subtype relation. Classes are identified by name, and loaded only when
// an assignability check or a merge requires it.
#pragma once

#include <string>
#include <string_view>

#include "vm/metadata/class.h"

namespace tessera::vm::verifier {

// The type of one local or operand slot.
class SlotType {
 public:
  enum Kind : std::uint8_t {
    kTop,
    kInt,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kObject,
    kUninitialized,  // up to here, the values are StackMapTable's tags
    kSecondHalf,     // of a long or double
    kReturnAddress,
  };

  constexpr SlotType(Kind type_kind = kTop, int type_bci = 0) : bci_(type_bci), kind_(type_kind) {}
  static SlotType make_class_type(std::string_view class_name);  // or of an array's descriptor
  static SlotType make_descriptor_type(std::string_view descriptor);

  bool operator==(const SlotType&) const = default;

  Kind get_kind() const { return kind_; }
  // The bci of the `new` that created an uninitialized object, or the target of a return address.
  int get_bci() const { return bci_; }
  bool is_wide() const { return kind_ == kLong || kind_ == kDouble; }
  bool is_initialized_reference() const { return kind_ == kNull || kind_ == kObject; }
  bool is_reference() const { return kind_ >= kNull && kind_ <= kUninitialized; }

  // The remaining queries apply to kObject.
  unsigned get_dimension_count() const { return dimension_count_; }
  bool is_array() const { return dimension_count_ > 0; }
  // Of the innermost element: a class's name, or the descriptor of a primitive.
  std::string_view get_name() const { return name_; }
  bool is_class(std::string_view class_name) const { return dimension_count_ == 0 && name_ == class_name; }
  // For an array, the Type of its components.
  Type get_component_type() const {
    return dimension_count_ == 1 && has_primitive_element_ ? get_descriptor_type(name_) : Type::kRef;
  }
  SlotType get_component() const { return copy_with_dimensions(dimension_count_ - 1); }  // of an array of references
  SlotType make_array_type() const { return copy_with_dimensions(dimension_count_ + 1); }

  std::string to_string() const;

 private:
  SlotType copy_with_dimensions(unsigned dimension_count) const {
    SlotType type = *this;
    type.dimension_count_ = dimension_count;
    return type;
  }

  std::string_view name_;
  std::uint16_t bci_;
  std::uint16_t dimension_count_ = 0;
  Kind kind_;
  bool has_primitive_element_ = false;
};

inline constexpr std::string_view kObjectName = "java/lang/Object";
inline constexpr std::string_view kThrowableName = "java/lang/Throwable";

// The class hierarchy as resolved by the class being verified. Queries may load classes and throw JavaThrow.
class Hierarchy {
 public:
  Hierarchy(Thread& thread, Class& current_class) : thread_(thread), current_class_(current_class) {}

  Class& get_current_class() const { return current_class_; }
  SlotType get_current_type() const { return SlotType::make_class_type(current_class_.name); }
  SlotType get_class_entry_type(unsigned index) const;

  bool is_assignable(const SlotType& source, const SlotType& target) const {
    return source == target || can_widen(source, target);
  }
  // The least upper bound of `first` and `second`, which may be top.
  SlotType merge_types(const SlotType& first, const SlotType& second) const;

  Class* load_named_class(std::string_view class_name) const;

 private:
  bool can_widen(const SlotType& source, const SlotType& target) const;

  Thread& thread_;
  Class& current_class_;
};

}  // namespace tessera::vm::verifier
