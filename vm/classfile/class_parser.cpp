#include "vm/classfile/class_parser.h"

#include <format>
#include <optional>
#include <string>
#include <vector>

#include "vm/classfile/format_checks.h"
#include "vm/classfile/injected_fields.h"
#include "vm/classfile/pool_parser.h"
#include "vm/classfile/retained_data.h"
#include "vm/classfile/versions.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm {
namespace {

constexpr unsigned kPreviewMinorVersion = 65535;

// The flags that the JVMS assigns. The other bits are ignored.
constexpr std::uint16_t kClassFlagMask = 0x7631, kFieldFlagMask = 0x50df, kMethodFlagMask = 0x1dff;

void skip_annotation_value(ByteReader& reader, unsigned depth);

// Returns the index of the annotation's type.
unsigned read_annotation(ByteReader& reader, unsigned depth = 0) {
  unsigned type_index = reader.consume_u2();
  for (unsigned pair_count = reader.consume_u2(); pair_count > 0; --pair_count) {
    reader.consume_u2();
    skip_annotation_value(reader, depth + 1);
  }
  return type_index;
}

void skip_annotation_value(ByteReader& reader, unsigned depth) {
  if (depth > 64) throw BadClassFile{std::format("Annotation nesting depth {} exceeds the maximum of 64", depth)};
  switch (reader.consume_u1()) {
    case 'e': reader.consume_u4(); break;
    case '@': read_annotation(reader, depth); break;
    case '[':
      for (unsigned value_count = reader.consume_u2(); value_count > 0; --value_count)
        skip_annotation_value(reader, depth + 1);
      break;
    default: reader.consume_u2();
  }
}

// The Arena cleanup function of a Class, which may be only partially parsed.
void release_symbols(void* argument) {
  const Class& type = *static_cast<const Class*>(argument);
  SymbolTable symbols;
  for (unsigned index = 1; index < type.pool.size(); ++index) {
    if (type.pool.get_tag(index) == Tag::kUtf8) symbols.release_symbol(type.pool.get_symbol(index));
  }
  for (const Method& method : type.methods) symbols.release_symbol(method.argument_types);
}

// Until copy_retained_data, the class's bytecode and attribute tables point into the class file.
class Parser {
 public:
  Parser(Arena& arena, Bytes bytes, ParseOptions options)
      : arena_(arena), options_(options), reader_(bytes), type_(*arena.make_object<Class>()), pool_(type_.pool) {
    arena.add_cleanup(release_symbols, &type_);
  }

  ParsedClass parse_class() {
    std::size_t file_bytes = reader_.get_remaining_bytes().size();
    read_version();
    read_pool_and_flags();
    ParsedClass parsed{&type_, {}, {}};
    type_.type = Type::kRef;
    type_.this_index = reader_.consume_u2();
    type_.name = get_class_name(type_.this_index);
    if (unsigned super_index = reader_.consume_u2(); super_index != 0 || type_.name != "java/lang/Object")
      parsed.super_name = get_class_name(super_index);
    for (unsigned remaining_count = reader_.consume_u2(); remaining_count > 0; --remaining_count)
      parsed.interface_names.push_back(get_class_name(reader_.consume_u2()));
    read_fields();
    type_.methods = arena_.make_array<Method>(read_member_count());
    for (Method& method : type_.methods) read_method(method);
    type_.attributes = read_attributes(reader_, &type_.flags);
    if (!reader_.is_at_end()) throw BadClassFile{std::format("Extra bytes at the end of class file {}", type_.name)};

    if (options_.should_check_format) {
      check_attributes(type_, field_attributes_);
      check_declarations(type_);
    }
    copy_retained_data(arena_, type_, field_attributes_,
                       {.file_bytes = file_bytes,
                        .has_stack_maps = options_.should_check_format,
                        .has_inner_classes = !options_.should_check_format || !has_ambiguous_nesting(type_)});
    type_.is_record =
        type_.flags.is_final() && parsed.super_name == "java/lang/Record" && type_.find_attribute("Record");
    return parsed;
  }

 private:
  void read_version() {
    if (std::uint32_t magic = reader_.consume_u4(); magic != 0xCAFEBABE) {
      throw BadClassFile{std::format("Incompatible magic value {}", magic)};
    }
    unsigned minor_version = reader_.consume_u2();
    unsigned major_version = type_.major_version = reader_.consume_u2();
    std::string message;
    if (major_version < kJava1) {
      message = "The class was compiled with an invalid major version";
    } else if (major_version > kJava17) {
      message = std::format(
          "The class has been compiled by a more recent version of the Java Runtime, and this one "
          "only recognizes class file versions up to {}.0",
          kJava17);
    } else if (major_version < kJava12 || minor_version == 0) {
      return;
    } else if (minor_version != kPreviewMinorVersion) {
      message = "The class was compiled with an invalid non-zero minor version";
    } else if (major_version != kJava17) {
      message = std::format(
          "The class was compiled with preview features that are unsupported, as this Java Runtime "
          "only recognizes preview features for class file version {}.{}",
          kJava17, minor_version);
    } else if (!options_.is_preview_allowed) {
      message = "Preview features are not enabled. Try running with '--enable-preview'";
    } else {
      return;
    }
    throw BadClassFile{std::format("{} (class file version {}.{})", message, major_version, minor_version),
                       "UnsupportedClassVersionError"};
  }

  // The access flags determine whether Module and Package entries are malformed or the file is a module descriptor.
  void read_pool_and_flags() {
    unsigned module_tag = parse_constant_pool(reader_, type_.major_version, arena_, pool_);
    if (options_.should_check_format && module_tag == 0) check_constant_pool(pool_, type_.major_version);
    AccessFlags flags{reader_.consume_u2()};
    check_not_module(flags, type_.major_version);
    if (module_tag != 0) throw BadClassFile{std::format("Unknown constant tag {}", module_tag)};
    type_.flags.bits = flags.bits & kClassFlagMask;
    if (type_.is_interface() && type_.major_version < kJava6) type_.flags.bits |= AccessFlags::kAbstract;
  }

  Symbol get_symbol(unsigned index) const {
    expect_tag(pool_, index, Tag::kUtf8);
    return pool_.get_symbol(index);
  }

  std::string_view get_class_name(unsigned index) const {
    expect_tag(pool_, index, Tag::kClass);
    std::string_view name = get_symbol(pool_.get_first_operand(index));
    if (name.starts_with('[')) throw BadClassFile{std::format("Bad class name {}: an array type is not allowed", name)};
    return name;
  }

  unsigned read_member_count() {
    unsigned member_count = reader_.consume_u2();
    if (member_count > reader_.get_remaining_bytes().size() / 8) throw BadClassFile{"Truncated class file"};
    return member_count;
  }

  // A Synthetic attribute sets ACC_SYNTHETIC in `flags`, unless that is null.
  Attributes read_attributes(ByteReader& reader, AccessFlags* flags) const {
    const std::uint8_t* table = reader.get_remaining_bytes().data();
    unsigned attribute_count = reader.consume_u2();
    for (unsigned index = 0; index < attribute_count; ++index) {
      if (get_symbol(reader.consume_u2()) == "Synthetic" && flags != nullptr) flags->bits |= AccessFlags::kSynthetic;
      reader.read_bytes(reader.consume_u4());
    }
    return {attribute_count > 0 ? table : nullptr};
  }

  template <class Visit>
  void for_each_vm_annotation(Attributes attributes, Visit visit) const {
    if (!options_.has_vm_annotations) return;
    std::optional<Bytes> annotations = attributes.find_attribute(pool_, "RuntimeVisibleAnnotations");
    if (!annotations) return;
    ByteReader reader(*annotations);
    for (unsigned remaining_count = reader.consume_u2(); remaining_count > 0; --remaining_count)
      visit(get_symbol(read_annotation(reader)));
  }

  void read_fields() {
    std::vector<InjectedField> injected_fields;
    for (const InjectedField& field : kInjectedFields) {
      if (options_.is_boot && field.holder == type_.name) injected_fields.push_back(field);
    }
    type_.declared_field_count = read_member_count();
    type_.fields = allocate_fields(arena_, type_, type_.declared_field_count + injected_fields.size());
    field_attributes_.reserve(type_.declared_field_count);
    for (unsigned index = 0; index < type_.fields.size(); ++index) {
      Field& field = type_.fields[index];
      if (index < type_.declared_field_count) {
        read_field(field);
      } else {
        field.name = SymbolTable().intern_text(injected_fields[index - type_.declared_field_count].name);
        field.descriptor = SymbolTable().intern_text(injected_fields[index - type_.declared_field_count].descriptor);
        field.flags = {AccessFlags::kPrivate};
      }
      field.type = get_descriptor_type(field.descriptor);
    }
  }

  void read_field(Field& field) {
    field.flags.bits = reader_.consume_u2() & kFieldFlagMask;
    field.name = get_symbol(reader_.consume_u2());
    field.descriptor = get_symbol(reader_.consume_u2());
    if (options_.should_check_format) check_field_signature({field.name, field.descriptor}, type_.major_version);
    Attributes attributes = field_attributes_.emplace_back(read_attributes(reader_, &field.flags));
    if (std::optional<Bytes> value = attributes.find_attribute(pool_, "ConstantValue");
        value && field.flags.is_static()) {
      field.constant_value_index = ByteReader(*value).consume_u2();
    }
    for_each_vm_annotation(attributes, [&](std::string_view annotation) {
      field.is_stable |= annotation == "Ljdk/internal/vm/annotation/Stable;";
    });
  }

  void read_method(Method& method) {
    method.holder = &type_;
    method.flags.bits = reader_.consume_u2() & kMethodFlagMask;
    method.name = get_symbol(reader_.consume_u2());
    method.descriptor = get_symbol(reader_.consume_u2());
    if (options_.should_check_format) check_method_signature({method.name, method.descriptor}, type_.major_version);
    if (method.is_class_initializer() && (type_.major_version < kJava7 || method.is_static())) {
      method.flags = {AccessFlags::kStatic};
    }
    compute_signature_info(method);
    method.attributes = read_attributes(reader_, &method.flags);
    if (std::optional<Bytes> code = method.attributes.find_attribute(pool_, "Code"))
      read_code(method, ByteReader(*code));
    for_each_vm_annotation(method.attributes, [&](std::string_view annotation) {
      method.is_hidden |= annotation == "Ljdk/internal/vm/annotation/Hidden;";
      method.force_inline |= annotation == "Ljdk/internal/vm/annotation/ForceInline;";
      method.dont_inline |= annotation == "Ljdk/internal/vm/annotation/DontInline;";
      method.is_caller_sensitive |= annotation == "Ljdk/internal/reflect/CallerSensitive;";
      method.is_lambda_form |= annotation == "Ljava/lang/invoke/LambdaForm$Compiled;";
    });
    type_.declares_default_methods |= type_.is_interface() && !method.is_static() && !method.flags.is_abstract();
  }

  void read_code(Method& method, ByteReader reader) {
    method.max_stack = reader.consume_u2();
    method.max_locals = reader.consume_u2();
    std::uint32_t code_length = reader.consume_u4();
    if (code_length == 0 || code_length > UINT16_MAX)
      throw BadClassFile{std::format("Invalid method Code length {}", code_length)};
    method.bytecode = reader.read_bytes(code_length);
    ByteReader table(reader.read_bytes(reader.consume_u2() * sizeof(ExceptionHandler)));
    method.handlers =
        arena_.make_array<ExceptionHandler>(table.get_remaining_bytes().size() / sizeof(ExceptionHandler));
    for (ExceptionHandler& handler : method.handlers)
      handler = {table.consume_u2(), table.consume_u2(), table.consume_u2(), table.consume_u2()};
    method.code_attributes = read_attributes(reader, nullptr);
    if (!reader.is_at_end()) throw BadClassFile{"Code segment has wrong length"};
  }

  Arena& arena_;
  ParseOptions options_;
  ByteReader reader_;
  Class& type_;
  ConstantPool& pool_;
  std::vector<Attributes> field_attributes_;
};

}  // namespace

void compute_signature_info(Method& method) {
  std::string types = method.is_static() ? "" : "L";
  unsigned argument_slot_count = types.size();
  method.result_type = get_descriptor_type(for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    types += static_cast<char>(get_descriptor_type(parameter));
    argument_slot_count += get_type_slot_count(get_descriptor_type(parameter));
  }));
  if (argument_slot_count > UINT8_MAX)
    throw BadClassFile{std::format("Too many arguments in the signature of {}", method.name)};
  method.argument_types = SymbolTable().intern_text(types);
  method.argument_slot_count = argument_slot_count;
  method.signature_hash = hash_signature(method.name.get_hash(), method.descriptor);
}

ParsedClass parse_class_file(Arena& arena, Bytes bytes, ParseOptions options) {
  return Parser(arena, bytes, options).parse_class();
}

}  // namespace tessera::vm
