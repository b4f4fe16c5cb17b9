#include <jni.h>
#include <sys/mman.h>

extern "C" JNIEXPORT jint JNICALL Java_AtLimit_lockMemory(JNIEnv*, jclass) { return mlockall(MCL_CURRENT); }
