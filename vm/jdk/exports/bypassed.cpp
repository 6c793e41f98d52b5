// The JDK's libraries must find these symbols to load at all, but only call them from natives that the VM's own table
// replaces, or from the old verifier, which we do not use. Reaching one is a fault, and ends the process with its name.

#include <jni.h>

#include "support/check.h"

#define BYPASSED(name)                                                           \
  extern "C" JNIEXPORT void JVM_##name() {                                       \
    insula::vm::fatal("JVM_" #name " was called, and Insula does not offer it"); \
  }

// clang-format off
BYPASSED(AddModuleExports) BYPASSED(AddModuleExportsToAll) BYPASSED(AddModuleExportsToAllUnnamed)
BYPASSED(AddReadsModule) BYPASSED(AreNestMates) BYPASSED(ArrayCopy) BYPASSED(AssertionStatusDirectives)
BYPASSED(BeforeHalt) BYPASSED(CallStackWalk) BYPASSED(ConstantPoolGetClassAt) BYPASSED(ConstantPoolGetClassAtIfLoaded)
BYPASSED(ConstantPoolGetClassRefIndexAt) BYPASSED(ConstantPoolGetDoubleAt) BYPASSED(ConstantPoolGetFieldAt)
BYPASSED(ConstantPoolGetFieldAtIfLoaded) BYPASSED(ConstantPoolGetFloatAt) BYPASSED(ConstantPoolGetIntAt)
BYPASSED(ConstantPoolGetLongAt) BYPASSED(ConstantPoolGetMemberRefInfoAt) BYPASSED(ConstantPoolGetMethodAt)
BYPASSED(ConstantPoolGetMethodAtIfLoaded) BYPASSED(ConstantPoolGetNameAndTypeRefIndexAt)
BYPASSED(ConstantPoolGetNameAndTypeRefInfoAt) BYPASSED(ConstantPoolGetSize) BYPASSED(ConstantPoolGetStringAt)
BYPASSED(ConstantPoolGetTagAt) BYPASSED(ConstantPoolGetUTF8At) BYPASSED(CurrentThread) BYPASSED(DefineArchivedModules)
BYPASSED(DefineClassWithSource) BYPASSED(DefineModule) BYPASSED(DesiredAssertionStatus) BYPASSED(DumpClassListToFile)
BYPASSED(DumpDynamicArchive) BYPASSED(DumpThreads) BYPASSED(FillInStackTrace) BYPASSED(FindClassFromCaller)
BYPASSED(FindClassFromClass) BYPASSED(FindLoadedClass) BYPASSED(FindPrimitiveClass) BYPASSED(FindSignal)
BYPASSED(FreeMemory) BYPASSED(GC) BYPASSED(GetAllThreads) BYPASSED(GetAndClearReferencePendingList)
BYPASSED(GetArrayElement) BYPASSED(GetArrayLength) BYPASSED(GetCPClassNameUTF) BYPASSED(GetCPFieldClassNameUTF)
BYPASSED(GetCPFieldModifiers) BYPASSED(GetCPFieldSignatureUTF) BYPASSED(GetCPMethodClassNameUTF)
BYPASSED(GetCPMethodModifiers) BYPASSED(GetCPMethodNameUTF) BYPASSED(GetCPMethodSignatureUTF) BYPASSED(GetCallerClass)
BYPASSED(GetClassAccessFlags) BYPASSED(GetClassAnnotations) BYPASSED(GetClassCPEntriesCount) BYPASSED(GetClassCPTypes)
BYPASSED(GetClassConstantPool) BYPASSED(GetClassContext) BYPASSED(GetClassDeclaredConstructors)
BYPASSED(GetClassDeclaredFields) BYPASSED(GetClassDeclaredMethods) BYPASSED(GetClassFieldsCount)
BYPASSED(GetClassInterfaces) BYPASSED(GetClassMethodsCount) BYPASSED(GetClassModifiers) BYPASSED(GetClassNameUTF)
BYPASSED(GetClassSignature) BYPASSED(GetClassSigners) BYPASSED(GetClassTypeAnnotations) BYPASSED(GetDeclaredClasses)
BYPASSED(GetDeclaringClass) BYPASSED(GetEnclosingMethodInfo) BYPASSED(GetExtendedNPEMessage)
BYPASSED(GetFieldIxModifiers) BYPASSED(GetFieldTypeAnnotations) BYPASSED(GetInheritedAccessControlContext)
BYPASSED(GetMethodIxArgsSize) BYPASSED(GetMethodIxByteCode) BYPASSED(GetMethodIxByteCodeLength)
BYPASSED(GetMethodIxExceptionIndexes) BYPASSED(GetMethodIxExceptionTableEntry)
BYPASSED(GetMethodIxExceptionTableLength) BYPASSED(GetMethodIxExceptionsCount) BYPASSED(GetMethodIxLocalsCount)
BYPASSED(GetMethodIxMaxStack) BYPASSED(GetMethodIxModifiers) BYPASSED(GetMethodIxNameUTF)
BYPASSED(GetMethodIxSignatureUTF) BYPASSED(GetMethodParameters) BYPASSED(GetMethodTypeAnnotations)
BYPASSED(GetNanoTimeAdjustment) BYPASSED(GetNestHost) BYPASSED(GetNestMembers) BYPASSED(GetPermittedSubclasses)
BYPASSED(GetPrimitiveArrayElement) BYPASSED(GetProperties) BYPASSED(GetProtectionDomain)
BYPASSED(GetRandomSeedForDumping) BYPASSED(GetRecordComponents) BYPASSED(GetSimpleBinaryName)
BYPASSED(GetStackAccessControlContext) BYPASSED(GetSystemPackage) BYPASSED(GetSystemPackages)
BYPASSED(GetTemporaryDirectory) BYPASSED(GetVmArguments) BYPASSED(Halt) BYPASSED(HasReferencePendingList)
BYPASSED(HoldsLock) BYPASSED(IHashCode) BYPASSED(InitAgentProperties) BYPASSED(InitClassName)
BYPASSED(InitStackTraceElement) BYPASSED(InitStackTraceElementArray) BYPASSED(InitializeFromArchive)
BYPASSED(InternString) BYPASSED(Interrupt) BYPASSED(InvokeMethod) BYPASSED(IsArrayClass) BYPASSED(IsCDSDumpingEnabled)
BYPASSED(IsConstructorIx) BYPASSED(IsDumpingClassList) BYPASSED(IsHiddenClass) BYPASSED(IsInterface)
BYPASSED(IsPrimitiveClass) BYPASSED(IsRecord) BYPASSED(IsSameClassPackage) BYPASSED(IsSharingEnabled)
BYPASSED(IsVMGeneratedMethodIx) BYPASSED(LatestUserDefinedLoader) BYPASSED(LogLambdaFormInvoker)
BYPASSED(LookupDefineClass) BYPASSED(LookupLambdaProxyClassFromArchive) BYPASSED(MaxMemory)
BYPASSED(MoreStackWalk) BYPASSED(NewArray) BYPASSED(NewInstanceFromConstructor)
BYPASSED(NewMultiArray) BYPASSED(PhantomReferenceRefersTo) BYPASSED(RaiseSignal) BYPASSED(ReferenceClear)
BYPASSED(ReferenceRefersTo) BYPASSED(RegisterLambdaProxyClassForArchiving) BYPASSED(RegisterSignal)
BYPASSED(ReleaseUTF) BYPASSED(ResumeThread) BYPASSED(SetArrayElement) BYPASSED(SetBootLoaderUnnamedModule)
BYPASSED(SetClassSigners) BYPASSED(SetNativeThreadName) BYPASSED(SetPrimitiveArrayElement) BYPASSED(SetThreadPriority)
BYPASSED(Sleep) BYPASSED(StartThread) BYPASSED(StopThread) BYPASSED(SupportsCX8) BYPASSED(SuspendThread)
BYPASSED(TotalMemory) BYPASSED(WaitForReferencePendingList) BYPASSED(Yield)
    // clang-format on
