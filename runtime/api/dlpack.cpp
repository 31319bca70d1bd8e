#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "runtime/api/boundary.hpp"
#include "runtime/api/dlpack_versions.hpp"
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

bool are_same(DLDataType first, DLDataType second) {
  return first.code == second.code && first.bits == second.bits && first.lanes == second.lanes;
}

percuda_type type_of_tensor(DLDataType theirs) {
  if (are_same(theirs, dlpack::bool_type)) return PERCUDA_UINT8;
  for (int value = PERCUDA_INT8; value <= PERCUDA_FLOAT64; ++value) {
    const auto type = static_cast<percuda_type>(value);
    if (are_same(dlpack_type(to_storage(type)), theirs) && type != PERCUDA_INT128) return type;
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

template <class Managed>
void delete_tensor(void* context) {
  auto* tensor = static_cast<Managed*>(context);
  if (tensor->deleter) tensor->deleter(tensor);
}

template <class Managed>
percuda_array* import_tensor(Managed& managed, bool read_only) {
  const DLTensor& tensor = managed.dl_tensor;
  if (tensor.ndim < 0) refuse("tensor", "has a negative rank");
  const bool is_scalar = tensor.ndim == 0;
  const std::int64_t one = 1;
  percuda_array* const array =
      borrow_until_released({.data = static_cast<std::byte*>(tensor.data) + tensor.byte_offset,
                             .type = type_of_tensor(tensor.dtype),
                             .rank = is_scalar ? 1 : static_cast<std::size_t>(tensor.ndim),
                             .shape = is_scalar ? &one : tensor.shape,
                             .strides = is_scalar ? nullptr : tensor.strides,
                             .read_only = read_only,
                             .on_device = is_on_gpu(tensor.device),
                             .device = tensor.device.device_id,
                             .release = delete_tensor<Managed>,
                             .context = &managed});
  array->is_scalar = is_scalar;
  array->is_bool = are_same(tensor.dtype, dlpack::bool_type);
  return array;
}

// The elements, on the CUDA GPU that holds them if one does. That copy becomes the only valid one.
percuda_buffer settle(runtime::Array& array) {
  array.bring_home();
  const runtime::Access access = array.is_writable() ? runtime::Access::Write : runtime::Access::Read;
  percuda_buffer buffer{
      .type = from_storage(array.storage()), .rank = array.rank(), .shape = array.shape().data()};
  devices::Device* const device = array.resident_device();
  if (device && device->properties().api == devices::Api::Cuda) {
    buffer.data = std::bit_cast<void*>(array.on_device(*device, access));
    buffer.on_device = true;
    buffer.device = device->ordinal();
  } else {
    buffer.data = array.on_host(access).data();
  }
  return buffer;
}

std::vector<std::int64_t> strides_of(const percuda_array& array) {
  if (array.layout) return array.layout->strides;
  const runtime::Shape& shape = array.shape();
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * std::max<std::int64_t>(shape[axis], 1);
  return strides;
}

// Everything that an exported tensor points at.
template <class Managed>
struct Export {
  runtime::ArrayPtr memory;
  runtime::Shape shape;
  std::vector<std::int64_t> strides;
  Managed managed{};
};

template <class Managed>
Managed* export_tensor(percuda_array& array) {
  const percuda_buffer buffer = settle(*array.memory);
  // The tensor's user writes behind the array's back, as the owner of borrowed memory does.
  if (!array.memory->is_borrowed()) array = borrow(buffer, array.memory);

  auto* const kept = new Export<Managed>{array.memory, array.shape(), strides_of(array)};
  const Storage storage = array.memory->storage();
  kept->managed.dl_tensor = {.data = static_cast<std::byte*>(buffer.data) +
                                     (array.layout ? array.layout->reach().before : 0) * info(storage).bytes,
                             .device = {buffer.on_device ? kDLCUDA : kDLCPU, buffer.device},
                             .ndim = static_cast<int>(kept->shape.size()),
                             .dtype = array.is_bool ? dlpack::bool_type : dlpack_type(storage),
                             .shape = kept->shape.data(),
                             .strides = kept->strides.data()};
  kept->managed.manager_ctx = kept;
  kept->managed.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->manager_ctx); };
  return &kept->managed;
}

}  // namespace
}  // namespace percuda::api

using namespace percuda;

percuda_status percuda_array_from_dlpack(DLManagedTensor* tensor, percuda_array** array,
                                         percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_array*& result = api::required(array, "array");
    result = api::import_tensor(api::required(tensor, "tensor"), false);
  });
}

percuda_status percuda_array_to_dlpack(percuda_array* array, DLManagedTensor** tensor,
                                       percuda_error** error) {
  return api::guarded(error, [&] {
    DLManagedTensor*& result = api::required(tensor, "tensor");
    if (!api::required(array, "array").memory->is_writable())
      api::refuse("array", "is read-only, which only a versioned DLPack tensor can say");
    result = api::export_tensor<DLManagedTensor>(*array);
  });
}

percuda_status percuda_array_from_dlpack_versioned(DLManagedTensorVersioned* tensor, percuda_array** array,
                                                   percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_array*& result = api::required(array, "array");
    const DLPackVersion version = api::required(tensor, "tensor").version;
    if (version.major != dlpack::version.major)
      api::refuse("tensor",
                  fmt::format("is of DLPack {}.{}, and PerCUDA knows 1.x", version.major, version.minor));
    result = api::import_tensor(*tensor, (tensor->flags & dlpack::read_only_flag) != 0);
  });
}

percuda_status percuda_array_to_dlpack_versioned(percuda_array* array, DLManagedTensorVersioned** tensor,
                                                 percuda_error** error) {
  return api::guarded(error, [&] {
    DLManagedTensorVersioned*& result = api::required(tensor, "tensor");
    result = api::export_tensor<DLManagedTensorVersioned>(api::required(array, "array"));
    result->version = dlpack::version;
    result->flags = array->memory->is_writable() ? 0 : dlpack::read_only_flag;
  });
}
