// The JVM_* and jio_* functions that the JDK's libraries import. They bind every import at load time, so all must
// exist, but most are never called: they back Java natives that the VM implements directly.
#include <dlfcn.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <format>
#include <mutex>
#include <new>

#include "base/clock.h"
#include "base/fatal.h"
#include "base/print.h"
#include "gc/config/available_resources.h"
#include "vm/config/runtime_state.h"
#include "vm/jni/functions.h"
#include "vm/linking/loading.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm {
namespace {

Class* find_boot_class(Thread& thread, const char* name) {
  return name != nullptr && is_valid_class_name(name) ? try_load_class(thread, Loader::get_boot_loader(), name)
                                                      : nullptr;
}

void throw_link_error(Thread& thread, const char* path, const char* reason) {
  throw_java_exception(thread, "UnsatisfiedLinkError", std::format("{}: {}", path, reason));
}

// The management libraries read this table's version at load time. All their other uses of it are in natives that
// vm/services/management replaces.
constexpr jint kManagementVersion = 0x20030000;
jint get_management_version() { return kManagementVersion; }
jint report_unimplemented_function() {
  base::report_fatal_error("a management library called a function that this VM lacks");
}

}  // namespace

extern "C" {

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return run_jni_function<jclass, find_boot_class>(env, name);
}

JNIEXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && throw_on_failure != JNI_FALSE) {
    run_jni_function<void, throw_link_error>(Thread::get_current().jni, path, dlerror());
  }
  return library;
}

JNIEXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
JNIEXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }
JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return is_supported_jni_version(version) ? 1 : 0; }

JNIEXPORT jlong JVM_NanoTime(JNIEnv*, jclass) { return base::get_monotonic_nanos(); }
JNIEXPORT jlong JVM_CurrentTimeMillis(JNIEnv*, jclass) { return base::get_epoch_millis(); }
JNIEXPORT jint JVM_ActiveProcessorCount() { return static_cast<jint>(gc::count_available_processors()); }
JNIEXPORT jlong JVM_MaxObjectInspectionAge() {
  return static_cast<jlong>(base::to_ms(base::get_uptime() - runtime.heap->get_last_complete_marking_time()));
}
JNIEXPORT char* JVM_NativePath(char* path) { return path; }

JNIEXPORT void* JVM_RawMonitorCreate() { return new (std::nothrow) std::recursive_mutex; }
JNIEXPORT void JVM_RawMonitorDestroy(std::recursive_mutex* mutex) { delete mutex; }
JNIEXPORT jint JVM_RawMonitorEnter(std::recursive_mutex* mutex) {
  mutex->lock();
  return 0;
}
JNIEXPORT void JVM_RawMonitorExit(std::recursive_mutex* mutex) { mutex->unlock(); }

JNIEXPORT const void* JVM_GetManagement(jint version) {
  static constexpr auto kTable = [] {
    std::array<jint (*)(), 40> table{};
    table.fill(report_unimplemented_function);
    table[2] = get_management_version;
    return table;
  }();
  return version == kManagementVersion ? &kTable : nullptr;
}

// Unlike C's, these two return -1 if the output is truncated.
JNIEXPORT int jio_vsnprintf(char* buffer, std::size_t size, const char* format, va_list arguments) {
  int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<std::size_t>(length) < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char* buffer, std::size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

JNIEXPORT int jio_vfprintf(std::FILE* file, const char* format, va_list arguments) {
  return (base::output_hook != nullptr ? base::output_hook : std::vfprintf)(file, format, arguments);
}

JNIEXPORT int jio_fprintf(std::FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

#define UNUSED(name)                                                                        \
  JNIEXPORT void JVM_##name() {                                                             \
    base::report_fatal_error("a native library called JVM_" #name ", which this VM lacks"); \
  }

// clang-format off
UNUSED(AddModuleExports) UNUSED(AddModuleExportsToAll) UNUSED(AddModuleExportsToAllUnnamed) UNUSED(AddReadsModule)
UNUSED(AreNestMates) UNUSED(ArrayCopy) UNUSED(AssertionStatusDirectives) UNUSED(BeforeHalt) UNUSED(CallStackWalk)
UNUSED(ConstantPoolGetClassAt) UNUSED(ConstantPoolGetClassAtIfLoaded) UNUSED(ConstantPoolGetClassRefIndexAt)
UNUSED(ConstantPoolGetDoubleAt) UNUSED(ConstantPoolGetFieldAt) UNUSED(ConstantPoolGetFieldAtIfLoaded)
UNUSED(ConstantPoolGetFloatAt) UNUSED(ConstantPoolGetIntAt) UNUSED(ConstantPoolGetLongAt)
UNUSED(ConstantPoolGetMemberRefInfoAt) UNUSED(ConstantPoolGetMethodAt) UNUSED(ConstantPoolGetMethodAtIfLoaded)
UNUSED(ConstantPoolGetNameAndTypeRefIndexAt) UNUSED(ConstantPoolGetNameAndTypeRefInfoAt) UNUSED(ConstantPoolGetSize)
UNUSED(ConstantPoolGetStringAt) UNUSED(ConstantPoolGetTagAt) UNUSED(ConstantPoolGetUTF8At) UNUSED(CurrentThread)
UNUSED(DefineArchivedModules) UNUSED(DefineClassWithSource) UNUSED(DefineModule) UNUSED(DesiredAssertionStatus)
UNUSED(DumpClassListToFile) UNUSED(DumpDynamicArchive) UNUSED(DumpThreads) UNUSED(FillInStackTrace)
UNUSED(FindClassFromCaller) UNUSED(FindClassFromClass) UNUSED(FindLoadedClass) UNUSED(FindPrimitiveClass)
UNUSED(FindSignal) UNUSED(FreeMemory) UNUSED(GC) UNUSED(GetAllThreads) UNUSED(GetAndClearReferencePendingList)
UNUSED(GetArrayElement) UNUSED(GetArrayLength) UNUSED(GetCPClassNameUTF) UNUSED(GetCPFieldClassNameUTF)
UNUSED(GetCPFieldModifiers) UNUSED(GetCPFieldSignatureUTF) UNUSED(GetCPMethodClassNameUTF) UNUSED(GetCPMethodModifiers)
UNUSED(GetCPMethodNameUTF) UNUSED(GetCPMethodSignatureUTF) UNUSED(GetCallerClass) UNUSED(GetClassAccessFlags)
UNUSED(GetClassAnnotations) UNUSED(GetClassCPEntriesCount) UNUSED(GetClassCPTypes) UNUSED(GetClassConstantPool)
UNUSED(GetClassContext) UNUSED(GetClassDeclaredConstructors) UNUSED(GetClassDeclaredFields)
UNUSED(GetClassDeclaredMethods) UNUSED(GetClassFieldsCount) UNUSED(GetClassInterfaces) UNUSED(GetClassMethodsCount)
UNUSED(GetClassModifiers) UNUSED(GetClassNameUTF) UNUSED(GetClassSignature) UNUSED(GetClassSigners)
UNUSED(GetClassTypeAnnotations) UNUSED(GetDeclaredClasses) UNUSED(GetDeclaringClass) UNUSED(GetEnclosingMethodInfo)
UNUSED(GetExtendedNPEMessage) UNUSED(GetFieldIxModifiers) UNUSED(GetFieldTypeAnnotations)
UNUSED(GetInheritedAccessControlContext) UNUSED(GetMethodIxArgsSize) UNUSED(GetMethodIxByteCode)
UNUSED(GetMethodIxByteCodeLength) UNUSED(GetMethodIxExceptionIndexes) UNUSED(GetMethodIxExceptionTableEntry)
UNUSED(GetMethodIxExceptionTableLength) UNUSED(GetMethodIxExceptionsCount) UNUSED(GetMethodIxLocalsCount)
UNUSED(GetMethodIxMaxStack) UNUSED(GetMethodIxModifiers) UNUSED(GetMethodIxNameUTF) UNUSED(GetMethodIxSignatureUTF)
UNUSED(GetMethodParameters) UNUSED(GetMethodTypeAnnotations) UNUSED(GetNanoTimeAdjustment) UNUSED(GetNestHost)
UNUSED(GetNestMembers) UNUSED(GetPermittedSubclasses) UNUSED(GetPrimitiveArrayElement) UNUSED(GetProperties)
UNUSED(GetProtectionDomain) UNUSED(GetRandomSeedForDumping) UNUSED(GetRecordComponents) UNUSED(GetSimpleBinaryName)
UNUSED(GetStackAccessControlContext) UNUSED(GetSystemPackage) UNUSED(GetSystemPackages) UNUSED(GetTemporaryDirectory)
UNUSED(GetVmArguments) UNUSED(Halt) UNUSED(HasReferencePendingList) UNUSED(HoldsLock) UNUSED(IHashCode)
UNUSED(InitAgentProperties) UNUSED(InitClassName) UNUSED(InitStackTraceElement) UNUSED(InitStackTraceElementArray)
UNUSED(InitializeFromArchive) UNUSED(InternString) UNUSED(Interrupt) UNUSED(InvokeMethod) UNUSED(IsArrayClass)
UNUSED(IsCDSDumpingEnabled) UNUSED(IsConstructorIx) UNUSED(IsDumpingClassList) UNUSED(IsHiddenClass)
UNUSED(IsInterface) UNUSED(IsPrimitiveClass) UNUSED(IsRecord) UNUSED(IsSameClassPackage) UNUSED(IsSharingEnabled)
UNUSED(IsUseContainerSupport) UNUSED(IsVMGeneratedMethodIx) UNUSED(LatestUserDefinedLoader)
UNUSED(LogLambdaFormInvoker) UNUSED(LookupDefineClass) UNUSED(LookupLambdaProxyClassFromArchive) UNUSED(MaxMemory)
UNUSED(MoreStackWalk) UNUSED(NewArray) UNUSED(NewInstanceFromConstructor) UNUSED(NewMultiArray)
UNUSED(PhantomReferenceRefersTo) UNUSED(RaiseSignal) UNUSED(ReferenceClear) UNUSED(ReferenceRefersTo)
UNUSED(RegisterLambdaProxyClassForArchiving) UNUSED(RegisterSignal) UNUSED(ReleaseUTF) UNUSED(ResumeThread)
UNUSED(SetArrayElement) UNUSED(SetBootLoaderUnnamedModule) UNUSED(SetClassSigners) UNUSED(SetNativeThreadName)
UNUSED(SetPrimitiveArrayElement) UNUSED(SetThreadPriority) UNUSED(Sleep) UNUSED(StartThread) UNUSED(StopThread)
UNUSED(SupportsCX8) UNUSED(SuspendThread) UNUSED(TotalMemory) UNUSED(WaitForReferencePendingList) UNUSED(Yield)
// clang-format on

}  // extern "C"
}  // namespace tessera::vm
