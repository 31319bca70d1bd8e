// CUDA starts once in a process, on first use. A child that is forked after that cannot use it.

#pragma once

#include <string_view>

#include "runtime/cuda/api.hpp"

namespace percuda::cuda {

enum class Stage { NotStarted, Started, Forked };

// One atomic load.
Stage stage();
// Loads the library, once, but does not start CUDA; there may still be no GPU behind it.
bool driver_is_installed();
// Windows has its watchdog on every card there, whatever the driver says.
bool is_under_wsl();

// The rest start CUDA, and throw Code::Unavailable or Code::Fork if they cannot.
const api::Driver& driver();
// 13000 for CUDA 13.0.
int driver_version();

// Throws Code::Memory or Code::Device. `action` follows "cannot": "launch the kernel".
[[noreturn]] void fail_in_driver(api::Result result, std::string_view action);

inline void check(api::Result result, std::string_view action) {
  if (result != api::Result::Success) fail_in_driver(result, action);
}

}  // namespace percuda::cuda
