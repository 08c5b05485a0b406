// Replaces some functions of the CUDA driver that it is linked against, as the macros select.

enum { SUCCESS = 0, INVALID_IMAGE = 200, COOPERATIVE_LAUNCH_TOO_LARGE = 720, NOT_SUPPORTED = 801 };

#ifdef NO_MEMORY_POOLS
int cuMemPoolCreate(void) { return NOT_SUPPORTED; }
int cuMemAllocFromPoolAsync(void) { return NOT_SUPPORTED; }
int cuMemFreeAsync(void) { return NOT_SUPPORTED; }
#endif

#ifdef NO_COOPERATIVE_LAUNCH
int rejected_launch_count;

int cuLaunchCooperativeKernel(void) {
  rejected_launch_count++;
  return COOPERATIVE_LAUNCH_TOO_LARGE;
}
#endif

#ifdef NO_MODULES
int cuModuleLoadData(void) { return INVALID_IMAGE; }
#endif

// One GPU of compute capability CAPABILITY, under a driver for CUDA 13.
#ifdef CAPABILITY
int cuGetExportTable(void) { return NOT_SUPPORTED; }  // NVRTC asks for the cache of any driver that it finds

int cuDriverGetVersion(int* version) {
  *version = 13000;
  return SUCCESS;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return SUCCESS;
}

int cuDeviceGetAttribute(int* value, int attribute) {
  enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
  *value = attribute == CAPABILITY_MAJOR ? CAPABILITY / 10 : attribute == CAPABILITY_MINOR ? CAPABILITY % 10 : 1;
  return SUCCESS;
}
#endif
