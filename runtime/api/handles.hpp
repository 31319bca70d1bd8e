#pragma once

// What the C API's opaque handles hold.

#include <atomic>
#include <optional>
#include <vector>

#include "runtime/api/limits.hpp"
#include "runtime/api/strided.hpp"
#include "runtime/array/array.hpp"
#include "runtime/include/percuda.h"
#include "runtime/report/explanation_text.hpp"
#include "runtime/runner/runner.hpp"

struct percuda_array {
  // The array itself or, with a layout, the memory that its elements are spread over.
  percuda::runtime::ArrayPtr memory;
  std::optional<percuda::api::Layout> layout;
  // Set if the memory is borrowed from a GPU.
  std::optional<int> home_device;
  // What a DLPack tensor may be beyond an array: of rank 0, with one element in `memory`; and of bools, as
  // bytes.
  bool is_scalar = false;
  bool is_bool = false;

  static inline const percuda::runtime::Shape no_extents;

  const percuda::runtime::Shape& shape() const {
    if (is_scalar) return no_extents;
    return layout ? layout->shape : memory->shape();
  }
};

struct percuda_list {
  // One of the two is set.
  percuda::runtime::ListPtr items;
  percuda::runtime::UntypedArrayPtr rectangle;
};

struct percuda_hash {
  percuda::runtime::HashPtr hash;
};

struct percuda_kernel {
  percuda::runtime::Runner runner;
  std::vector<percuda::runtime::PerlText> texts;  // For explanations to quote.
  percuda::api::Limits limits;
  bool is_called_from_perl = false;
  std::atomic<int> owners = 1;  // The host's handle, and each pending call.
};

struct percuda_cancellation {
  std::atomic<bool> cancelled = false;
};

namespace percuda::api {

// Refuses a null or a strided one.
const percuda_array& dense_array(const percuda_array* handle);

// Holds `owner` for as long as the memory is in use. The buffer's own `release` is not looked at.
percuda_array borrow(const percuda_buffer& buffer, std::shared_ptr<const void> owner);
// The same, but the buffer's `release` is the owner.
percuda_array* borrow_until_released(const percuda_buffer& buffer);

}  // namespace percuda::api
