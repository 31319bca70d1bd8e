#pragma once

#include <string>

#include "runtime/cuda/module.hpp"

namespace percuda::cuda {

// Generated kernels need Volta's atomics on bytes and its independent threads.
inline constexpr int oldest_architecture = 70;

enum class Output {
  Ptx,
  Cubin,
  Loadable,  // A cubin, or PTX for the driver to finish if the architecture is newer than NVRTC.
};

struct CompileOptions {
  int architecture = 90;  // 90 for sm_90.
  // Asks for fused multiply-add. NVRTC allows it anyway, so exact code must forbid it in its own text.
  // Division and square roots are always IEEE.
  bool fast = false;
  Output output = Output::Cubin;
};

// Needs no GPU and does not start CUDA. Throws Code::Unavailable without NVRTC, Code::Option for an
// architecture that it lacks, and Code::Internal, with its log, if it rejects the text.
std::string compile(const std::string& cuda_text, const CompileOptions& options);

// Compiles for the device and loads the result, through the disk cache. A hit does not load NVRTC.
Module build_module(const Device& device, const std::string& cuda_text, bool fast);

struct NvrtcDescription {
  std::string path;
  int major = 0;
  int minor = 0;
};

// Loads NVRTC. Throws Code::Unavailable.
NvrtcDescription describe_nvrtc();
// Throws Code::Unavailable if NVRTC is not installed, or once CUDA has started if it is too new for
// the first GPU or its driver. It loads nothing.
void require_nvrtc();
// Throws Code::Unavailable unless generated kernels can be compiled for that GPU. It starts CUDA, unless
// NVRTC is missing, and makes no context.
void require_card(int ordinal);

}  // namespace percuda::cuda
