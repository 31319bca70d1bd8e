#include "runtime/opencl/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <glob.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "runtime/opencl/opencl.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::opencl {
namespace {

enum class Stage { NotStarted, Started, Forked };

constinit std::atomic<Stage> stage = Stage::NotStarted;

// Loading it starts no driver.
void* open_loader() {
  const char* const chosen = std::getenv("PERCUDA_OPENCL_LOADER");
  return dlopen(chosen && *chosen ? chosen : "libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
}

Library load() {
  const auto require = [](void* found) {
    if (found) return found;
    fail(Code::Unavailable, fmt::format("the OpenCL loader was not found ({})", dlerror()),
         "install it and your device's driver (Debian and Ubuntu: ocl-icd-libopencl1), or set "
         "PERCUDA_OPENCL_LOADER to the path of libOpenCL.so.1");
  };
  void* const handle = require(open_loader());
  Library entries;
#define PERCUDA_BIND_ENTRY(name, symbol) \
  entries.name = reinterpret_cast<decltype(entries.name)>(require(dlsym(handle, #symbol)));
  PERCUDA_OPENCL_FUNCTIONS(PERCUDA_BIND_ENTRY)
#undef PERCUDA_BIND_ENTRY
  pthread_atfork(nullptr, nullptr, [] { stage = Stage::Forked; });
  stage = Stage::Started;
  return entries;
}

// The files through which Linux's drivers reach a GPU.
bool has_gpu_files() {
  glob_t found{};
  const bool has_any =
      glob("/dev/{dri/renderD*,dxg,kfd,kgsl*,mali*,nvidiactl}", GLOB_BRACE, nullptr, &found) == 0;
  globfree(&found);
  return has_any;
}

// Another thread of the program may have set a handler of its own meanwhile.
bool is_of_driver(const struct sigaction& action) {
  Dl_info found{};
  if (dladdr(reinterpret_cast<void*>(action.sa_handler), &found) == 0) return false;
  const std::string_view file = found.dli_fname;
  return file.find("/libLLVM") != std::string_view::npos || file.find("/libpocl") != std::string_view::npos;
}

}  // namespace

bool has_forked() { return stage == Stage::Forked; }
bool has_started() { return stage == Stage::Started; }

bool may_have_gpu() {
  const threads::ForkDelay delay;
  static const bool is_possible = has_gpu_files() && open_loader();
  return is_possible && !has_forked();
}

const Library& cl() {
  if (has_forked()) {
    fail(Code::Fork, "OpenCL cannot be used after fork: the parent process had already started it",
         "fork before the first use of OpenCL, or use another engine in the child");
  }
  static const Library entries = load();
  return entries;
}

void check(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
    fail(Code::Memory, fmt::format("out of memory on the OpenCL device: cannot {}", action));
  fail(Code::Device, fmt::format("cannot {}: OpenCL error {}", action, status),
       status == CL_OUT_OF_RESOURCES
           ? "the kernel needs more than the device has, or an earlier one has failed"
           : "");
}

SignalsKept::SignalsKept() : actions_(SIGSYS + 1) {
  sigset_t all{};
  sigfillset(&all);
  for (const int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV}) sigdelset(&all, fault);
  pthread_sigmask(SIG_BLOCK, &all, &mask_);
  for (int number = 1; number <= SIGSYS; ++number) sigaction(number, nullptr, &actions_[number]);
}

SignalsKept::~SignalsKept() {
  for (int number = 1; number <= SIGSYS; ++number) {
    struct sigaction now {};
    sigaction(number, nullptr, &now);
    if (now.sa_handler != actions_[number].sa_handler && is_of_driver(now))
      sigaction(number, &actions_[number], nullptr);
  }
  pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
}

}  // namespace percuda::opencl
