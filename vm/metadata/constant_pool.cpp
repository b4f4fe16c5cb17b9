#include "vm/metadata/constant_pool.h"

#include "vm/metadata/descriptors.h"

namespace tessera::vm {

Type get_ldc_type(const ConstantPool& pool, unsigned index) {
  switch (pool.get_tag(index)) {
    case Tag::kInteger: return Type::kInt;
    case Tag::kFloat: return Type::kFloat;
    case Tag::kLong: return Type::kLong;
    case Tag::kDouble: return Type::kDouble;
    case Tag::kDynamic: return get_descriptor_type(pool.get_member(index).descriptor);
    default: return Type::kRef;
  }
}

}  // namespace tessera::vm
