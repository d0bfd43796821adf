/* A stand-in for libnvidia-ml. Each call looks up its answer in the file that STAND_IN names, so a test can
 * change it meanwhile. A line is "HANDLE.Query=ANSWER", where handle 0 is the driver itself. The answer may be
 * "!" and an error code, "!crash" or "!hang". A query that has no line is not supported. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

typedef unsigned long long u64;
static char text[200];
static u64 n[3];

static int ask(size_t handle, const char *query, int argument) {
    char key[80], line[280];
    int length = snprintf(key, sizeof key, argument < 0 ? "%zu.%s=" : "%zu.%s%d=", handle, query, argument), found = 0;
    FILE *file = fopen(getenv("STAND_IN"), "r");
    while (!found && fgets(line, sizeof line, file)) found = !strncmp(line, key, length);
    fclose(file);
    if (!found) return 3;
    line[strcspn(line, "\n")] = 0;
    strncpy(text, line + length, sizeof text - 1);
    if (!strcmp(text, "!crash")) setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), raise(SIGSEGV);
    if (!strcmp(text, "!hang")) sleep(120);
    sscanf(text, "%llu %llu %llu", &n[0], &n[1], &n[2]);
    return text[0] == '!' ? atoi(text + 1) : 0;
}

#define ANSWER(handle, query, argument, ...) \
    { int error = ask(handle, query, argument); if (!error) { __VA_ARGS__; } return error; }
#define NUMBER(Q) int nvmlDeviceGet##Q(size_t h, unsigned *out) ANSWER(h, #Q, -1, *out = n[0])
#define NUMBER_OF(Q) int nvmlDeviceGet##Q(size_t h, int which, unsigned *out) ANSWER(h, #Q, which, *out = n[0])
#define PAIR(Q) int nvmlDeviceGet##Q(size_t h, unsigned *a, unsigned *b) ANSWER(h, #Q, -1, *a = n[0], *b = n[1])
#define TEXT(Q) int nvmlDeviceGet##Q(size_t h, char *out, unsigned size) ANSWER(h, #Q, -1, strncpy(out, text, size))

int nvmlInitWithFlags(unsigned flags) ANSWER(0, "Init", -1)
int nvmlShutdown(void) { return fclose(fopen(getenv("STAND_IN_SHUT_DOWN"), "w")); }
const char *nvmlErrorString(int code) { return code == 27 ? "System is not in ready state" : "Other error"; }
int nvmlSystemGetDriverVersion(char *out, unsigned size) ANSWER(0, "Driver", -1, strncpy(out, text, size))
int nvmlDeviceGetCount_v2(unsigned *out) ANSWER(0, "Count", -1, *out = n[0])
int nvmlDeviceGetHandleByIndex_v2(unsigned index, size_t *out) ANSWER(index + 1, "Handle", -1, *out = index + 1)
int nvmlDeviceGetMigDeviceHandleByIndex(size_t h, unsigned index, size_t *out) ANSWER(h, "Slice", index, *out = n[0])
/* Memory is given as total, used and reserved MiB. Version 1 counts the reserve as used. */
int nvmlDeviceGetMemoryInfo(size_t h, u64 *out)
    ANSWER(h, "Memory", -1, out[0] = n[0] << 20, out[2] = (n[1] + n[2]) << 20, out[1] = out[0] - out[2])
int nvmlDeviceGetMemoryInfo_v2(size_t h, u64 *out)
    ANSWER(h, "Memory2", -1, out[1] = n[0] << 20, out[2] = n[2] << 20, out[4] = n[1] << 20, out[3] = out[1] - out[2] - out[4])
int nvmlDeviceGetPciInfo_v3(size_t h, unsigned *out) ANSWER(h, "PciId", -1, out[7] = n[0])
int nvmlDeviceGetUtilizationRates(size_t h, unsigned *out) ANSWER(h, "Busy", -1, out[0] = n[0])
int nvmlDeviceGetTotalEccErrors(size_t h, int kind, int counter, u64 *out) ANSWER(h, "EccErrors", -1, *out = n[0])
/* Only the older name of this query, so that the binding is newer than the driver. */
int nvmlDeviceGetCurrentClocksThrottleReasons(size_t h, u64 *out) ANSWER(h, "Holds", -1, *out = n[0])
TEXT(Name) TEXT(UUID) PAIR(CudaComputeCapability) PAIR(EccMode) PAIR(MigMode)
NUMBER(EnforcedPowerLimit) NUMBER(PowerManagementDefaultLimit) NUMBER(PowerUsage) NUMBER(VirtualizationMode)
NUMBER(MaxPcieLinkGeneration) NUMBER(MaxPcieLinkWidth) NUMBER(CurrPcieLinkGeneration) NUMBER(CurrPcieLinkWidth)
NUMBER(MaxMigDeviceCount) NUMBER_OF(Temperature) NUMBER_OF(TemperatureThreshold) NUMBER_OF(ClockInfo)
NUMBER_OF(MaxClockInfo)
