#include "vm/runtime/boxing.h"

#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

// In the order of kPrimitiveTypes.
constinit KnownClass wrapper_classes[] = {
    KnownClass{"java/lang/Boolean"}, KnownClass{"java/lang/Byte"},    KnownClass{"java/lang/Character"},
    KnownClass{"java/lang/Short"},   KnownClass{"java/lang/Integer"}, KnownClass{"java/lang/Long"},
    KnownClass{"java/lang/Float"},   KnownClass{"java/lang/Double"},
};

// A wrapper's one instance field comes right after the header.
constexpr std::size_t kValueOffset = gc::kHeaderBytes;

}  // namespace

Ref box_value(Thread& thread, Type type, Value value) {
  if (type == Type::kRef) return value.get_ref();
  if (type == Type::kVoid) return {};
  std::size_t index = 0;
  while (kPrimitiveTypes[index] != type) ++index;
  Ref wrapper = new_instance(thread, wrapper_classes[index].get_initialized_class(thread));
  store_value(thread, wrapper, kValueOffset, type, value);
  return wrapper;
}

std::optional<UnboxedValue> unbox_object(Thread& thread, Ref object) {
  if (!object) return std::nullopt;
  for (std::size_t index = 0; index < std::size(kPrimitiveTypes); ++index) {
    if (get_class_of(object) != wrapper_classes[index].get_if_loaded()) continue;
    return UnboxedValue{kPrimitiveTypes[index], load_value(thread, object, kValueOffset, kPrimitiveTypes[index])};
  }
  return std::nullopt;
}

std::optional<Value> widen_value(UnboxedValue from, Type to) {
  if (from.type == to) return from.value;
  // A char widens as a short does, but nothing widens to it.
  constexpr std::string_view kWideningOrder = "BSIJFD";
  std::size_t source_rank = kWideningOrder.find(from.type == Type::kChar ? 'S' : static_cast<char>(from.type));
  std::size_t target_rank = kWideningOrder.find(static_cast<char>(to));
  if (source_rank == std::string_view::npos || target_rank == std::string_view::npos || target_rank <= source_rank)
    return std::nullopt;
  if (from.type == Type::kFloat) return static_cast<double>(from.value.get_as<float>());
  std::int64_t integer_value =
      from.type == Type::kLong ? from.value.get_as<std::int64_t>() : from.value.get_as<std::int32_t>();
  if (to == Type::kFloat) return static_cast<float>(integer_value);
  return to == Type::kDouble ? Value(static_cast<double>(integer_value)) : Value(integer_value);
}

}  // namespace tessera::vm
