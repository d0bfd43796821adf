/* A stand-in for libnvidia-ml. STAND_IN chooses how it behaves. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is(const char *mode) { return strcmp(getenv("STAND_IN"), mode) == 0; }

int nvmlInitWithFlags(unsigned flags) {
    if (is("crash")) raise(SIGKILL);
    if (is("hang")) sleep(60);
    return is("mismatch") ? 18 : 0;
}
int nvmlShutdown(void) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 2; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **handle) {
    *handle = (void *)(size_t)(index + 1);
    return is("lost") && index == 0 ? 15 : 0;
}
int nvmlDeviceGetName(void *handle, char *name, unsigned length) {
    strncpy(name, is("garbage") ? "\xf8\x95\xa0" : "NVIDIA GeForce RTX 3060", length);
    return 0;
}
int nvmlDeviceGetMemoryInfo(void *handle, unsigned long long *memory) {
    memory[0] = (is("modified") ? 24ULL : 12ULL) << 30;
    return 0;
}
