#include <bit>
#include <memory>

#include "runtime/api/boundary.hpp"
#include "runtime/api/enums.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/array/generate.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/data/array_file.hpp"

namespace percuda::api {
namespace {

runtime::Shape to_shape(std::size_t rank, const std::int64_t* extents) {
  if (rank == 0) refuse("rank", "is 0, but an array has at least one dimension");
  const std::int64_t* first = &required(extents, "shape");
  return {first, first + rank};
}

// Calls a buffer's `release`, but only once borrowing has succeeded.
struct Release {
  void (*function)(void*) = nullptr;
  void* context = nullptr;

  Release() = default;
  Release(const Release&) = delete;
  Release& operator=(const Release&) = delete;
  ~Release() {
    if (function) function(context);
  }
};

template <class Make>
percuda_status create(percuda_array** array, percuda_error** error, const Make& make) {
  return guarded(error, [&] {
    percuda_array*& result = required(array, "array");
    result = new percuda_array{make()};
  });
}

data::Warn to_warn(percuda_warn warn, void* context) {
  return [warn, context](const std::string& message) {
    if (warn) warn(context, message.c_str());
  };
}

// The array behind a handle whose elements are wanted on the GPU `device`, or else on the host.
runtime::Array& ready_for_access(percuda_array* handle, percuda_access access, std::optional<int> device) {
  const percuda_array& array = dense_array(handle);
  if (array.memory->is_borrowed() && access != PERCUDA_READ && device != array.home_device) {
    refuse("array", "is borrowed, so it can be written only where its memory is");
  }
  array.memory->bring_home();
  return *array.memory;
}

}  // namespace

const percuda_array& dense_array(const percuda_array* handle) {
  const percuda_array& array = required(handle, "array");
  if (array.layout) refuse("array", "is not dense; percuda_array_copy makes one that is");
  return array;
}

percuda_array borrow(const percuda_buffer& buffer, std::shared_ptr<const void> owner) {
  const Storage storage = to_storage(buffer.type);
  runtime::Shape shape = to_shape(buffer.rank, buffer.shape);
  runtime::checked_size(storage, shape);
  auto* lowest = static_cast<std::byte*>(buffer.data);

  percuda_array array;
  if (buffer.strides) array.layout = Layout{shape, {buffer.strides, buffer.strides + buffer.rank}};
  if (array.layout && array.layout->is_dense()) array.layout.reset();
  if (array.layout) {
    const Layout::Reach reach = array.layout->reach();
    lowest = &required(lowest, "data") - reach.before * info(storage).bytes;
    shape = {reach.length};
  }

  if (buffer.on_device) {
    const cuda::DevicePointer address{reinterpret_cast<std::uintptr_t>(lowest)};
    runtime::DeviceLoan loan{cuda::Device::get(buffer.device), address, !buffer.read_only, std::move(owner)};
    array.memory = std::make_shared<runtime::Array>(storage, std::move(shape), std::move(loan));
    array.home_device = buffer.device;
  } else {
    runtime::HostLoan loan{lowest, !buffer.read_only, std::move(owner)};
    array.memory = std::make_shared<runtime::Array>(storage, std::move(shape), std::move(loan));
  }
  return array;
}

percuda_array* borrow_until_released(const percuda_buffer& buffer) {
  const auto release = std::make_shared<Release>();
  auto* array = new percuda_array(borrow(buffer, release));
  release->function = buffer.release;
  release->context = buffer.context;
  return array;
}

}  // namespace percuda::api

using namespace percuda;

percuda_status percuda_array_zeros(percuda_type type, size_t rank, const int64_t* shape,
                                   percuda_array** array, percuda_error** error) {
  return api::create(array, error, [&] {
    return std::make_shared<runtime::Array>(api::to_storage(type), api::to_shape(rank, shape));
  });
}

percuda_status percuda_array_iota(percuda_type type, size_t rank, const int64_t* shape, percuda_array** array,
                                  percuda_error** error) {
  return api::create(array, error,
                     [&] { return runtime::iota(api::to_storage(type), api::to_shape(rank, shape)); });
}

percuda_status percuda_array_random(percuda_type type, size_t rank, const int64_t* shape, uint64_t seed,
                                    percuda_array** array, percuda_error** error) {
  return api::create(
      array, error, [&] { return runtime::random(api::to_storage(type), api::to_shape(rank, shape), seed); });
}

percuda_status percuda_array_copy(percuda_array* array, percuda_type type, percuda_array** copy,
                                  percuda_error** error) {
  return api::create(copy, error, [&] {
    const percuda_array& original = api::required(array, "array");
    original.memory->bring_home();
    const runtime::ArrayPtr dense =
        original.layout ? api::gather(*original.memory, *original.layout) : original.memory;
    if (type != PERCUDA_NO_TYPE && api::to_storage(type) != dense->storage()) {
      return dense->converted(api::to_storage(type));
    }
    return original.layout ? dense : dense->copy();
  });
}

percuda_status percuda_array_load(const char* path, percuda_type type, percuda_warn warn, void* context,
                                  percuda_array** array, percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    percuda_array*& result = api::required(array, "array");
    const auto storage = type == PERCUDA_NO_TYPE ? std::nullopt : std::optional(api::to_storage(type));
    result = new percuda_array{
        data::load_array(&api::required(path, "path"), storage, api::to_warn(warn, context))};
  });
}

percuda_status percuda_array_save(percuda_array* array, const char* path, percuda_warn warn, void* context,
                                  percuda_error** error) {
  return api::guarded(error, api::deep_stack, [&] {
    const runtime::ArrayPtr& memory = api::dense_array(array).memory;
    memory->bring_home();
    data::save_array(memory, &api::required(path, "path"), api::to_warn(warn, context));
  });
}

percuda_status percuda_array_borrow(const percuda_buffer* buffer, percuda_array** array,
                                    percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_array*& result = api::required(array, "array");
    result = api::borrow_until_released(api::read_struct(buffer, "buffer"));
  });
}

void percuda_array_free(percuda_array* array) { delete array; }

percuda_type percuda_array_type(const percuda_array* array) {
  return api::from_storage(array->memory->storage());
}

size_t percuda_array_rank(const percuda_array* array) { return array->shape().size(); }

const int64_t* percuda_array_shape(const percuda_array* array) { return array->shape().data(); }

size_t percuda_array_size(const percuda_array* array) { return runtime::product_of(array->shape()); }

percuda_status percuda_array_host_data(percuda_array* array, percuda_access access, void** data,
                                       percuda_error** error) {
  return api::guarded(error, [&] {
    void*& result = api::required(data, "data");
    result = api::ready_for_access(array, access, std::nullopt).on_host(api::to_access(access)).data();
  });
}

percuda_status percuda_array_device_data(percuda_array* array, int device, percuda_access access, void** data,
                                         percuda_error** error) {
  return api::guarded(error, [&] {
    void*& result = api::required(data, "data");
    runtime::Array& memory = api::ready_for_access(array, access, device);
    result = std::bit_cast<void*>(memory.on_device(cuda::Device::get(device), api::to_access(access)));
  });
}
