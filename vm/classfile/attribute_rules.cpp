#include "vm/classfile/attribute_rules.h"

#include "vm/classfile/versions.h"

namespace tessera::vm {
namespace {

using enum AttributeRule::Layout;
using enum AttributeRule::Property;

constexpr unsigned kOnDeclaration = kOnClass | kOnField | kOnStaticField | kOnMethod;
constexpr unsigned kOnAnnotatable = kOnDeclaration | kOnComponent;
constexpr unsigned kUniqueRetained = kUnique | kRetained;

// Ordered by descending frequency. Code, LineNumberTable, ConstantValue and Synthetic are retained in other forms.
constexpr AttributeRule kRules[] = {
    {"Code", kOnMethod, kJava1, kUnique},
    {"LineNumberTable", kOnCode, kJava1, 0, kCountedRows, ".."},
    {"LocalVariableTable", kOnCode, kJava1, kRetained, kCountedRows, "..UU."},
    {"StackMapTable", kOnCode, kJava6, kUniqueRetained},
    {"Signature", kOnAnnotatable, kJava5, kUniqueRetained, kOneRow, "U"},
    {"LocalVariableTypeTable", kOnCode, kJava5, 0, kCountedRows, "....."},
    {"RuntimeVisibleAnnotations", kOnAnnotatable, kJava5, kUniqueRetained},
    {"Exceptions", kOnMethod, kJava1, kUniqueRetained, kCountedRows, "C"},
    {"ConstantValue", kOnStaticField, kJava1, kUnique, kOneRow, "."},
    {"SourceFile", kOnClass, kJava1, kUniqueRetained, kOneRow, "U"},
    {"InnerClasses", kOnClass, kJava1, kUniqueRetained, kCountedRows, "Ccu."},
    {"NestHost", kOnClass, kJava11, kUniqueRetained, kOneRow, "C"},
    {"NestMembers", kOnClass, kJava11, kUniqueRetained, kCountedRows, "C"},
    {"EnclosingMethod", kOnClass, kJava5, kUniqueRetained, kOneRow, "Cn"},
    {"BootstrapMethods", kOnClass, kJava7, kUniqueRetained},
    {"MethodParameters", kOnMethod, kJava1, kUniqueRetained, kByteCountedRows, ".."},
    {"Record", kOnClass, kJava16, kUniqueRetained},
    {"PermittedSubclasses", kOnClass, kJava17, kUniqueRetained, kCountedRows, "C"},
    {"Deprecated", kOnDeclaration, kJava1, 0, kOneRow},
    {"Synthetic", kOnDeclaration, kJava1, 0, kOneRow},
    {"SourceDebugExtension", kOnClass, kJava1, kUnique},
    {"AnnotationDefault", kOnMethod, kJava5, kUniqueRetained},
    {"RuntimeVisibleParameterAnnotations", kOnMethod, kJava5, kUniqueRetained},
    {"RuntimeVisibleTypeAnnotations", kOnAnnotatable, kJava5, kUniqueRetained},
    {"RuntimeInvisibleAnnotations", kOnAnnotatable, kJava5, kUnique},
    {"RuntimeInvisibleParameterAnnotations", kOnMethod, kJava5, kUnique},
    {"RuntimeInvisibleTypeAnnotations", kOnAnnotatable, kJava5, kUnique},
};

}  // namespace

const AttributeRule* find_attribute_rule(std::string_view name, AttributeLocation location, unsigned major_version) {
  for (const AttributeRule& rule : kRules) {
    if ((rule.locations & location) != 0 && rule.name == name)
      return major_version >= rule.min_version ? &rule : nullptr;
  }
  return nullptr;
}

}  // namespace tessera::vm
