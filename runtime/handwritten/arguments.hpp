#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/cuda/device.hpp"
#include "runtime/handwritten/signature.hpp"
#include "runtime/runner/argument.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::handwritten {

// A launch's arguments, checked against the kernel's parameters and converted to their types.
class Arguments {
 public:
  // Needs no GPU.
  Arguments(const Kernel& kernel, std::span<const runtime::Argument> given);

  // Moves the arrays there, and gives the address of each parameter's value.
  std::vector<void*> on_device(cuda::Device& device);
  // After the kernel has ended: gives the Perl arrays what it wrote.
  void hand_back() const;

 private:
  struct Converted {
    std::vector<std::byte> value;
    runtime::ArrayPtr array;                     // If the value is to be its address.
    std::optional<cuda::DevicePointer> address;  // If the value must be one on the device.
  };

  Converted convert(std::size_t index) const;
  Converted from_scalar(std::size_t index, const Scalar& scalar) const;
  Converted from_text(std::size_t index, const std::string& text) const;
  runtime::ArrayPtr checked(std::size_t index, const runtime::ArrayPtr& array) const;
  runtime::ArrayPtr typed(std::size_t index, const runtime::UntypedArrayPtr& array) const;
  [[noreturn]] void refuse(std::size_t index, Code code, const std::string& complaint,
                           std::string help = {}) const;
  [[noreturn]] void refuse_sort(std::size_t index, const std::string& given) const;

  const Kernel& kernel_;
  std::span<const runtime::Argument> given_;
  std::vector<Converted> converted_;
};

}  // namespace percuda::handwritten
