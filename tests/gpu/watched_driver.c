/* The NVIDIA driver, but it says that each card has a display's watchdog. Link it to libcuda, which then
 * supplies every other function, and name it in PERCUDA_CUDA_DRIVER. */

#include <dlfcn.h>

/* NOLINTNEXTLINE(readability-identifier-naming): the name is NVIDIA's. */
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  enum { kernel_exec_timeout = 17 };
  int (*real)(int*, int, int) = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuDeviceGetAttribute");
  const int result = real(value, attribute, device);
  if (attribute == kernel_exec_timeout) *value = 1;
  return result;
}
