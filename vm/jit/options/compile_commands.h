// -XX:CompileCommand and -XX:CompileCommandFile: per-method directives for the compiler.
#pragma once

namespace tessera::vm {
struct Method;
}

namespace tessera::vm::jit {

// Parses the two flags, before any compilation; the directives are immutable afterwards. Throws gc::FlagError.
void load_compile_commands();

// By `exclude`, or by a `compileonly` that names other methods.
bool is_compilation_excluded(const Method& method);
// By `exclude` or `dontinline`.
bool is_inlining_excluded(const Method& method);
// By `inline`, which lifts the size and frequency limits.
bool is_inlining_forced(const Method& method);

}  // namespace tessera::vm::jit
