#include "runtime/cuda/driver.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "runtime/cuda/libraries.hpp"
#include "runtime/threads/fork_safe.hpp"
#include "src/support/deadline.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::cuda {
namespace {

using api::Result;

constexpr int oldest_driver_version = 12000;

// The driver's state belongs to the process, and so must our note of it.
std::atomic<Stage>& process_stage() {
  static constinit std::atomic<Stage> value = Stage::NotStarted;
  return value;
}

void note_fork_in_child() {
  if (process_stage() == Stage::Started) process_stage() = Stage::Forked;
}

[[noreturn]] void fail_after_fork() {
  fail(Code::Fork, "the GPU cannot be used after fork: the parent process had already started CUDA",
       "fork before the first use of the GPU, or use another engine in the child");
}

std::string spell_result(const api::Driver& entries, Result result) {
  const char* name = nullptr;
  const char* text = nullptr;
  if (entries.error_name(result, &name) != Result::Success ||
      entries.error_text(result, &text) != Result::Success) {
    return fmt::format("CUDA error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", text, name);
}

[[noreturn]] void fail_to_start(const api::Driver& entries, Result result) {
  if (result == Result::NoDevice) {
    fail(Code::Unavailable, "no GPU was found, though the NVIDIA driver is installed",
         "check that nvidia-smi lists one, and that CUDA_VISIBLE_DEVICES does not hide it");
  }
  if (result == Result::StubLibrary) {
    fail(Code::Unavailable, "the libcuda that was loaded is the toolkit's stub, and not the NVIDIA driver",
         "take the toolkit's `stubs` folder out of LD_LIBRARY_PATH");
  }
  fail(Code::Unavailable, "the NVIDIA driver cannot start: " + spell_result(entries, result),
       result == Result::NotInitialized
           ? "this happens after a fork, if another library in the parent had started CUDA"
           : "check that nvidia-smi works; a driver that was just updated needs a reboot");
}

void check_version(const api::Driver& entries) {
  int version = 0;
  if (entries.version(&version) != Result::Success || version >= oldest_driver_version) return;
  fail(Code::Unavailable,
       fmt::format("the NVIDIA driver is too old: it is for CUDA {}.{}", version / 1000, version % 1000 / 10),
       "install a driver for CUDA 12 or later (nvidia.com/drivers)");
}

api::Driver start_driver() {
  const Deadline::Pause pause;
  const api::Driver entries = load_driver();
  check_version(entries);
  [[maybe_unused]] static const int watching_forks = pthread_atfork(nullptr, nullptr, note_fork_in_child);
  // Set first, since another thread may fork while the driver is half started.
  process_stage() = Stage::Started;
  if (const Result result = entries.init(0); result != Result::Success) {
    process_stage() = Stage::NotStarted;
    fail_to_start(entries, result);
  }
  return entries;
}

// After one of these, every call in the context fails.
bool is_sticky(Result result) {
  switch (result) {
    case Result::EccUncorrectable:
    case Result::Contained:
    case Result::IllegalAddress:
    case Result::LaunchTimeout:
    case Result::ContextIsDestroyed:
    case Result::Assert:
    case Result::HardwareStackError:
    case Result::IllegalInstruction:
    case Result::MisalignedAddress:
    case Result::InvalidAddressSpace:
    case Result::InvalidPc:
    case Result::LaunchFailed:
    case Result::TensorMemoryLeak:
    case Result::MpsClientTerminated:
    case Result::ExternalDevice: return true;
    default: return false;
  }
}

}  // namespace

Stage stage() { return process_stage().load(std::memory_order_relaxed); }

bool driver_is_installed() {
  const threads::ForkDelay delay;
  static const bool installed = [] {
    try {
      load_driver();
      return true;
    } catch (const Error&) {
      return false;
    }
  }();
  return installed;
}

bool is_under_wsl() { return access("/dev/dxg", F_OK) == 0; }

const api::Driver& driver() {
  if (stage() == Stage::Forked) fail_after_fork();
  static const api::Driver entries = start_driver();
  return entries;
}

int driver_version() {
  int version = 0;
  check(driver().version(&version), "read the driver's version");
  return version;
}

void fail_in_driver(Result result, std::string_view action) {
  if (result == Result::OutOfMemory) fail(Code::Memory, fmt::format("out of GPU memory: cannot {}", action));
  const std::string cause = spell_result(driver(), result);
  // Windows reports its watchdog as a failure like any other.
  const bool is_vague = result == Result::LaunchFailed || result == Result::Unknown;
  if (result == Result::LaunchTimeout || (is_vague && is_under_wsl())) {
    fail(Code::Device,
         fmt::format(
             "the display's watchdog {} a kernel that ran for seconds: {}, so the CUDA context is lost",
             is_vague ? "may have killed" : "has killed", cause),
         "give each cell less to do, use the cpu engine, or use a GPU that drives no display; on Windows, "
         "TdrDelay raises the limit. Then start the program again");
  }
  if (is_sticky(result)) {
    fail(Code::Device, fmt::format("the GPU has failed: {}, so the CUDA context is lost", cause),
         "CUDA cannot recover from this within a process, and the data on the GPU is gone; start the program "
         "again, and look for the cause with compute-sanitizer");
  }
  const bool mismatched = result == Result::NoBinaryForGpu || result == Result::UnsupportedPtxVersion;
  fail(Code::Device, fmt::format("cannot {}: {}", action, cause),
       mismatched ? "update the NVIDIA driver, or set PERCUDA_NVRTC to an NVRTC that is no newer than it"
                  : "");
}

}  // namespace percuda::cuda
