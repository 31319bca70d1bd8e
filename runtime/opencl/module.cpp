#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "runtime/opencl/device.hpp"
#include "runtime/threads/abandonable.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::opencl {
namespace {

using Program = Owned<cl_program, &Library::release_program>;

class Kernel final : public devices::Function {
 public:
  Kernel(const Device& device, cl_program program, const jit::OpenClKernel& signature)
      : device_(device), signature_(signature) {
    cl_int status = CL_SUCCESS;
    kernel_.reset(cl().create_kernel(program, signature.name.c_str(), &status));
    check(status, "find the kernel " + signature.name);
    check_limits();
  }

  void launch(const devices::Launch& how, std::span<void*> parameters) const override {
    enqueue(how, [&, next = parameters.begin()](std::size_t /*bytes*/) mutable { return *next++; });
  }

  void launch(const devices::Launch& how, std::span<const std::byte> packed) const override {
    enqueue(how, [&, end = std::size_t{0}](std::size_t bytes) mutable {
      end = (end + bytes - 1) / bytes * bytes + bytes;
      return &packed[end - bytes];
    });
  }

  int max_threads_per_block() const override {
    const auto most = std::min(ask<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE), threads_that_fit_a_stack());
    return std::min(static_cast<int>(most), device_.properties().max_threads_per_block);
  }

  // OpenCL does not say, so this is what keeps a usual GPU busy.
  int resident_blocks(int threads_per_block, std::size_t /*shared_bytes*/) const override {
    return device_.properties().is_processor ? 1 : std::max(1024 / threads_per_block, 1);
  }

  int cooperating_blocks(int /*threads_per_block*/) const override { return 1; }

 private:
  template <class Value>
  Value ask(cl_kernel_work_group_info what) const {
    return answer_to<Value>(std::bind_front(cl().kernel_info, kernel_.get(), device_.listed().id, what));
  }

  // A processor keeps the local arrays of a whole block on the stack of one of its threads.
  std::size_t threads_that_fit_a_stack() const {
    constexpr std::size_t stack_bytes = 1 << 20;
    if (!device_.properties().is_processor || signature_.private_bytes == 0) return SIZE_MAX;
    return std::bit_floor(stack_bytes / signature_.private_bytes);
  }

  void check_limits() const {
    const devices::DeviceProperties& device = device_.properties();
    const auto refuse = [&](Code code, const std::string& need, auto limit) {
      fail(code, fmt::format("the kernel needs {}, and {} allows {}", need, device.name, limit),
           "use a smaller block or smaller arrays, or another engine");
    };
    if (signature_.threads > device.max_threads_per_block)
      refuse(Code::NotSupported, fmt::format("blocks of {} threads", signature_.threads),
             device.max_threads_per_block);
    if (const auto bytes = ask<cl_long>(CL_KERNEL_LOCAL_MEM_SIZE); bytes > device.most_shared_bytes_per_block)
      refuse(Code::Memory, fmt::format("{} bytes of shared memory", bytes),
             device.most_shared_bytes_per_block);
    if (const std::size_t threads = std::max(signature_.threads, 1); threads > threads_that_fit_a_stack()) {
      refuse(Code::Memory,
             fmt::format("{} KiB for the local arrays of a block", threads * signature_.private_bytes >> 10),
             1024);
    }
  }

  // `next_value` gives the address of each parameter in turn.
  template <class NextValue>
  void enqueue(const devices::Launch& how, NextValue next_value) const {
    device_.refuse_after_fork();
    const std::scoped_lock lock(mutex_);
    cl_uint index = 0;
    const auto pass = [&](std::size_t bytes, const void* value) {
      check(cl().set_argument(kernel_.get(), index++, bytes, value), "pass the kernel its parameters");
    };
    const auto pass_buffer = [&](DevicePointer pointer) {
      const Device::Place place = device_.place_of(pointer);
      pass(sizeof(cl_mem), &place.buffer);
      return cl_ulong{place.offset};
    };
    for (const auto& [bytes, is_pointer] : signature_.parameters) {
      const void* const value = next_value(bytes);
      DevicePointer pointer{};
      if (is_pointer) std::memcpy(&pointer, value, sizeof pointer);
      const cl_ulong offset = is_pointer ? pass_buffer(pointer) : 0;
      pass(bytes, is_pointer ? &offset : value);
    }
    for (const DevicePointer record : {how.records.signals, how.records.board, how.records.log})
      pass_buffer(record);
    if (signature_.has_dynamic_shared_memory) {
      pass(std::max<std::size_t>(how.shared_bytes, sizeof(cl_ulong)), nullptr);
      pass(sizeof how.shared_bytes, &how.shared_bytes);
    }

    const devices::Dim3 items = signature_.is_one_work_item ? devices::Dim3{} : how.block;
    const std::array<std::size_t, 3> block{items.x, items.y, items.z};
    const std::array<std::size_t, 3> all{block[0] * how.grid.x, block[1] * how.grid.y, block[2] * how.grid.z};
    cl_event end = nullptr;
    check(cl().launch(device_.queue(), kernel_.get(), 3, nullptr, all.data(), block.data(), 0, nullptr, &end),
          "launch the kernel");
    count_launch();
    device_.note_launch(end);
  }

  const Device& device_;
  const jit::OpenClKernel& signature_;
  Owned<cl_kernel, &Library::release_kernel> kernel_;
  mutable std::mutex mutex_;  // A kernel holds the parameters of its next launch.
};

class BuiltProgram final : public devices::Module {
 public:
  BuiltProgram(const Device& device, Program program, std::vector<jit::OpenClKernel> kernels)
      : device_(device), program_(std::move(program)), kernels_(std::move(kernels)) {}

  std::unique_ptr<devices::Function> entry(const std::string& name) const override {
    const auto found = std::ranges::find(kernels_, name, &jit::OpenClKernel::name);
    if (found == kernels_.end())
      fail(Code::Internal, fmt::format("the generated OpenCL has no kernel '{}'", name));
    return std::make_unique<Kernel>(device_, program_.get(), *found);
  }

 private:
  const Device& device_;
  Program program_;
  std::vector<jit::OpenClKernel> kernels_;
};

std::string options_for(const jit::OpenClProgram& program, const Dialect& dialect) {
  constexpr int registers_of_multiprocessor = 1 << 16;
  std::string options = "-w -cl-std=CL1.2";
  if (dialect.rounds_floats) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  int threads = 0;
  for (const jit::OpenClKernel& kernel : program.kernels)
    threads = std::max(threads, kernel.threads * kernel.resident_blocks);
  if (dialect.architecture == 0 || threads <= 256) return options;
  return fmt::format("{} -cl-nv-maxrregcount={}", options, registers_of_multiprocessor / threads / 8 * 8);
}

[[noreturn]] void refuse_text(const Device& device, const jit::OpenClProgram& program,
                              const std::string& log) {
  const std::string& name = device.properties().name;
  if (log.find("pc_soft_") != std::string::npos) devices::refuse_doubles(device, {});
  if (log.find("atom_") != std::string::npos) {
    fail(Code::NotSupported,
         fmt::format("the kernel needs atomic functions of 64 bits, and {} has none", name),
         "use another device, or the cpu engine");
  }
  std::size_t bytes = 0;
  for (const auto& parameter : program.kernels.front().parameters)
    bytes += parameter.bytes * (parameter.is_pointer ? 2 : 1);
  if (bytes + sizeof(devices::Records) > device.listed().most_parameter_bytes) {
    not_supported({}, "a kernel with more parameters and outer variables than an OpenCL launch has room for",
                  "put the scalars in an array, or use the cpu engine");
  }
  fail(Code::Internal, fmt::format("the driver of {} rejected the generated OpenCL:\n{}", name, log),
       "this is a bug in PerCUDA or in the driver; until it is fixed, another engine can run the kernel");
}

Program compile(const Device& device, const jit::OpenClProgram& source) {
  const SignalsKept signals;
  cl_device_id id = device.listed().id;
  const char* text = source.text.c_str();
  cl_int status = CL_SUCCESS;
  Program program(cl().create_program(device.context(), 1, &text, nullptr, &status));
  if (program)
    status = cl().build(program.get(), 1, &id, options_for(source, device.listed().dialect).c_str(), nullptr,
                        nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    refuse_text(
        device, source,
        answer_to<std::string>(std::bind_front(cl().build_info, program.get(), id, CL_PROGRAM_BUILD_LOG)));
  }
  check(status, "compile the kernel");
  return program;
}

}  // namespace

// The text comes from our disk cache, and drivers keep what they make of it in theirs.
std::unique_ptr<devices::Module> Device::build(const devices::Source& source) const {
  refuse_after_fork();
  const jit::OpenClProgram text = translate(source, listed_.dialect);
  Program program = threads::result_of_abandonable([this, text] { return compile(*this, text); });
  return std::make_unique<BuiltProgram>(*this, std::move(program), text.kernels);
}

}  // namespace percuda::opencl
