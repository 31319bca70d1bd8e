#include "runtime/handwritten/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/handwritten/source.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/suggest.hpp"
#include "src/support/text.hpp"

namespace percuda::handwritten {
namespace {

bool is_elf(std::string_view contents) { return contents.starts_with("\177ELF"); }

// PTX must start with its version, after any comments; C++ cannot.
bool is_ptx(std::string_view contents) {
  return std::ranges::any_of(split(contents, '\n'),
                             [](std::string_view line) { return trimmed(line).starts_with(".version "); });
}

std::optional<int> architecture_of(int device) {
  try {
    return cuda::describe_device(device).architecture;
  } catch (const Error&) {
    return std::nullopt;  // A launch says why.
  }
}

}  // namespace

bool is_cuda_file(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".cu") || name.ends_with(".ptx") || name.ends_with(".cubin");
}

Program::Program(std::string file, std::string contents, int device)
    : file_(std::move(file)), device_(device), image_(std::move(contents)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (image_.starts_with(byte_order_mark)) image_.erase(0, byte_order_mark.size());
  if (!is_elf(image_) && image_.find('\0') != std::string::npos) {
    fail(Code::Data, fmt::format("{} is not CUDA C++, PTX or a cubin: it has null bytes", file_),
         "save text as UTF-8, and make a cubin with `nvcc -cubin`");
  }
  std::vector<jit::CudaKernel> declarations;
  if (!is_elf(image_) && !is_ptx(image_)) {
    const std::optional<int> found = architecture_of(device);
    const int architecture = found.value_or(cuda::CompileOptions{}.architecture);
    const std::string text = std::exchange(
        image_,
        compile_source(file_, image_, architecture, found ? cuda::Output::Loadable : cuda::Output::Cubin));
    declarations = declarations_in(file_, text, architecture);
  }
  kernels_ = is_elf(image_) ? kernels_in_cubin(image_) : kernels_in_ptx(image_);
  if (kernels_.empty()) {
    fail(Code::UnknownName, fmt::format("{} has no kernel", file_),
         "mark a function `__global__`; instantiate a template, as in `template __global__ void "
         "scale<float>(float*);`");
  }
  complete(kernels_, declarations);
}

const Kernel& Program::kernel(std::string_view name) const {
  if (name.empty() && kernels_.size() == 1) return kernels_.front();
  if (const auto found = std::ranges::find(kernels_, name, &Kernel::name); found != kernels_.end())
    return *found;
  std::vector<std::string> names(kernels_.size());
  std::ranges::transform(kernels_, names.begin(), &Kernel::name);
  if (name.empty())
    fail(Code::UnknownName, fmt::format("{} has several kernels", file_),
         "name one of " + joined(names, ", "));
  fail(Code::UnknownName, fmt::format("{} has no kernel {}", file_, excerpt(name)),
       suggest(name, names, "its kernels are"));
}

cuda::Function Program::load(const Kernel& kernel, const cuda::Device& device) {
  const std::scoped_lock lock(mutex_);
  try {
    if (!module_ || module_->device().was_reset()) module_.emplace(device, image_);
    return module_->function(kernel.symbol);
  } catch (const Error& error) {
    Diagnostic diagnostic = error.diagnostic();
    diagnostic.notes.push_back({.message = fmt::format("{} was being loaded on GPU {}, which is an sm_{}",
                                                       file_, device_, device.properties().architecture)});
    if (diagnostic.message.starts_with("cannot load")) {
      diagnostic.help = fmt::format(
          fmt::runtime(
              is_elf(image_)
                  ? "a cubin is for one architecture; make it with `nvcc -cubin -arch=sm_{}`"
                  : "`ptxas -arch=sm_{}` finds errors in PTX; if it has none, update the NVIDIA driver"),
          device.properties().architecture);
    }
    throw Error(std::move(diagnostic));
  }
}

}  // namespace percuda::handwritten
