#include "vm/verifier/verifier.h"

#include <format>
#include <string_view>

#include "vm/classfile/versions.h"
#include "vm/runtime/exceptions.h"
#include "vm/verifier/method_checks.h"

namespace tessera::vm {
namespace {

// Class files before Java 6 have no stack maps, and later ones must have them. In Java 6 they may be absent or wrong,
// but not malformed.
void verify_method(const verifier::Hierarchy& hierarchy, const Method& method) {
  verifier::CheckedCode code(hierarchy, method);
  unsigned version = method.holder->major_version;
  if (version < kJava6) return check_types_by_inference(code);
  try {
    check_types_against_stack_map(code);
  } catch (const BadClassFile& error) {
    if (version > kJava6 || std::string_view(error.error_class) != "VerifyError") throw;
    check_types_by_inference(code);
  }
}

}  // namespace

void verify_class(Thread& thread, Class* type) {
  verifier::Hierarchy hierarchy(thread, *type);
  for (const Method& method : type->methods) {
    try {
      if (!method.bytecode.empty()) verify_method(hierarchy, method);
    } catch (const BadClassFile& error) {
      bool has_method_name = error.message.find(std::format(".{}(", method.name)) != std::string::npos;
      throw_java_exception(
          thread, error.error_class,
          has_method_name ? error.message : std::format("{} in {}", error.message, method.format_name()));
    }
  }
}

}  // namespace tessera::vm
