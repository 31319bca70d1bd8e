#include <dlpack/dlpack.h>
#include <fmt/core.h>

#include <bit>
#include <memory>

#include "runtime/api/boundary.hpp"
#include "runtime/api/enums.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/cuda/device.hpp"

namespace percuda::api {
namespace {

DLDataType dlpack_type(Storage storage) {
  const StorageInfo& type = info(storage);
  const DLDataTypeCode integer = type.least < 0 ? kDLInt : kDLUInt;
  return {.code = static_cast<std::uint8_t>(type.is_integer ? integer : kDLFloat),
          .bits = static_cast<std::uint8_t>(type.bytes * 8),
          .lanes = 1};
}

percuda_type type_of_tensor(DLDataType theirs) {
  for (int value = PERCUDA_INT8; value <= PERCUDA_FLOAT64; ++value) {
    const auto type = static_cast<percuda_type>(value);
    const DLDataType ours = dlpack_type(to_storage(type));
    const bool same = ours.code == theirs.code && ours.bits == theirs.bits && theirs.lanes == 1;
    if (same && type != PERCUDA_INT128) return type;
  }
  refuse("tensor", fmt::format("has a type that PerCUDA lacks (code {}, {} bits, {} lanes)", theirs.code,
                               theirs.bits, theirs.lanes));
}

bool is_on_gpu(DLDevice device) {
  switch (device.device_type) {
    case kDLCPU:
    case kDLCUDAHost: return false;
    case kDLCUDA:
    case kDLCUDAManaged: return true;
    default: refuse("tensor", "is neither on the host nor on a CUDA device");
  }
}

void delete_tensor(void* context) {
  auto* tensor = static_cast<DLManagedTensor*>(context);
  if (tensor->deleter) tensor->deleter(tensor);
}

percuda_buffer buffer_of(DLManagedTensor& managed) {
  const DLTensor& tensor = managed.dl_tensor;
  return {.data = static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
          .type = type_of_tensor(tensor.dtype),
          .rank = static_cast<std::size_t>(std::max(tensor.ndim, 0)),
          .shape = tensor.shape,
          .strides = tensor.strides,
          .on_device = is_on_gpu(tensor.device),
          .device = tensor.device.device_id,
          .release = delete_tensor,
          .context = &managed};
}

// The elements, on the GPU that holds them if one does. That copy becomes the only valid one.
percuda_buffer settle(runtime::Array& array) {
  array.bring_home();
  percuda_buffer buffer{
      .type = from_storage(array.storage()), .rank = array.rank(), .shape = array.shape().data()};
  if (cuda::Device* device = array.resident_device()) {
    buffer.data = std::bit_cast<void*>(array.on_device(*device, runtime::Access::Write));
    buffer.on_device = true;
    buffer.device = device->ordinal();
  } else {
    buffer.data = array.on_host(runtime::Access::Write).data();
  }
  return buffer;
}

// Everything that an exported tensor points at.
struct Export {
  percuda_array array;
  runtime::Shape shape;
  DLManagedTensor managed{};
};

DLManagedTensor* export_tensor(percuda_array& array) {
  if (!array.memory->is_writable()) refuse("array", "is read-only, which a DLPack tensor cannot say");
  const percuda_buffer buffer = settle(*array.memory);
  // The tensor's user writes behind the array's back, as the owner of borrowed memory does.
  if (!array.memory->is_borrowed()) array = borrow(buffer, array.memory);

  auto kept = std::make_unique<Export>(Export{array, array.shape()});
  std::optional<Layout>& layout = kept->array.layout;
  const Storage storage = array.memory->storage();
  kept->managed.dl_tensor = {.data = static_cast<std::byte*>(buffer.data) +
                                     (layout ? layout->reach().before : 0) * info(storage).bytes,
                             .device = {buffer.on_device ? kDLCUDA : kDLCPU, buffer.device},
                             .ndim = static_cast<int>(kept->shape.size()),
                             .dtype = dlpack_type(storage),
                             .shape = kept->shape.data(),
                             .strides = layout ? layout->strides.data() : nullptr};
  kept->managed.manager_ctx = kept.get();
  kept->managed.deleter = [](DLManagedTensor* self) { delete static_cast<Export*>(self->manager_ctx); };
  return &kept.release()->managed;
}

}  // namespace
}  // namespace percuda::api

using namespace percuda;

percuda_status percuda_array_from_dlpack(DLManagedTensor* tensor, percuda_array** array,
                                         percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_array*& result = api::required(array, "array");
    result = api::borrow_until_released(api::buffer_of(api::required(tensor, "tensor")));
  });
}

percuda_status percuda_array_to_dlpack(percuda_array* array, DLManagedTensor** tensor,
                                       percuda_error** error) {
  return api::guarded(error, [&] {
    DLManagedTensor*& result = api::required(tensor, "tensor");
    result = api::export_tensor(api::required(array, "array"));
  });
}
