// Program: checking a launch against the limits, of which CUDA would only say "invalid argument", and making
// it.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "runtime/cuda/stream.hpp"
#include "runtime/handwritten/arguments.hpp"
#include "runtime/handwritten/program.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::handwritten {
namespace {

using Extents = std::array<std::uint64_t, 3>;

// These are the same on every card that CUDA 12 knows.
constexpr Extents largest_grid{(1U << 31) - 1, 65535, 65535};
constexpr Extents largest_block{1024, 1024, 64};
constexpr std::uint64_t most_threads = 1024;
constexpr std::uint64_t shared_bytes_without_asking = 48 << 10;

void check_extents(std::string_view what, const Extents& extents, const Extents& largest) {
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] <= largest[axis]) continue;
    fail(Code::Option, fmt::format("the {} is too large: it has {} along {}, and CUDA allows {}", what,
                                   extents[axis], "xyz"[axis], largest[axis]));
  }
}

std::uint64_t threads_of(const Launch& how) { return how.block[0] * how.block[1] * how.block[2]; }

void check_shape(const Launch& how) {
  check_extents("grid", how.grid, largest_grid);
  check_extents("block", how.block, largest_block);
  if (threads_of(how) == 0)
    fail(Code::Option, "the block has no threads", "give 1 to an axis that is not used");
  if (threads_of(how) > most_threads) {
    fail(Code::Option, fmt::format("the block is too large: it has {} threads, and CUDA allows {}",
                                   threads_of(how), most_threads));
  }
}

void claim_resources(const Kernel& kernel, const cuda::Function& function, const cuda::Device& device,
                     const Launch& how) {
  if (const auto most = static_cast<std::uint64_t>(function.max_threads_per_block());
      threads_of(how) > most) {
    fail(Code::Option,
         fmt::format("the block is too large: it has {} threads, and {} can have {}", threads_of(how),
                     kernel.name, most),
         "the limit comes from the kernel's __launch_bounds__, or from the registers that it needs");
  }
  if (how.shared_bytes == 0) return;
  const int fixed = function.static_shared_bytes();
  const int most = device.properties().most_shared_bytes_per_block;
  if (how.shared_bytes > static_cast<std::uint64_t>(most - fixed)) {
    fail(Code::Option, fmt::format("too much shared memory: the launch asks for {} bytes and {} declares {}, "
                                   "but a block of GPU {} can have {}",
                                   how.shared_bytes, kernel.name, fixed, device.ordinal(), most));
  }
  // Always all that there is, so that one thread's launch cannot lower it for another's.
  if (how.shared_bytes + fixed > shared_bytes_without_asking) function.allow_shared_bytes(most - fixed);
}

cuda::Dim3 narrowed(const Extents& extents) {
  return {static_cast<unsigned>(extents[0]), static_cast<unsigned>(extents[1]),
          static_cast<unsigned>(extents[2])};
}

void wait_for(const Kernel& kernel, const cuda::Device& device, cuda::Stream stream) {
  try {
    device.synchronize(stream);
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    diagnostic.notes.push_back({.message = "this happened while it ran " + head_of(kernel)});
    throw Error(std::move(diagnostic));
  }
}

}  // namespace

void Program::launch(const Kernel& kernel, const Launch& how, std::span<const runtime::Argument> arguments,
                     Timing* timing) {
  check_shape(how);
  Arguments converted(kernel, arguments);
  cuda::Device& device = cuda::Device::get(device_);
  const cuda::ContextScope context(device);
  const cuda::Function function = load(kernel, device);
  claim_resources(kernel, function, device, how);
  if (std::ranges::count(how.grid, 0) > 0) return;

  const auto start = std::chrono::steady_clock::now();
  std::vector<void*> parameters = converted.on_device(device);
  std::optional<devices::Stopwatch> stopwatch;
  if (timing) {
    timing->copy_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    stopwatch.emplace(device, how.stream);
  }
  function.launch(
      {narrowed(how.grid), narrowed(how.block), how.stream, static_cast<unsigned>(how.shared_bytes)},
      parameters);
  if (stopwatch) stopwatch->stop();
  wait_for(kernel, device, how.stream);
  converted.hand_back();
  if (stopwatch) timing->run_seconds = stopwatch->seconds();
}

}  // namespace percuda::handwritten
