#include "jdk/native_method.h"

namespace insula::vm {
namespace cds_natives {

// There is no class-data archive: these say so, or find nothing in it.
constexpr NativeMethod table[] = {
    no_op("isDumpingClassList0", "()Z"),
    no_op("isDumpingArchive0", "()Z"),
    no_op("isSharingEnabled0", "()Z"),
    no_op("getRandomSeedForDumping", "()J"),
    no_op("initializeFromArchive", "(Ljava/lang/Class;)V"),
    refused("defineArchivedModules", "(Ljava/lang/ClassLoader;Ljava/lang/ClassLoader;)V"),
    refused("logLambdaFormInvoker", "(Ljava/lang/String;)V"),
    refused("dumpClassList", "(Ljava/lang/String;)V"),
    refused("dumpDynamicArchive", "(Ljava/lang/String;)V"),
};

}  // namespace cds_natives

extern const NativeClass jdk_internal_misc_CDS{"jdk/internal/misc/CDS", cds_natives::table};

}  // namespace insula::vm
