#include <memory>

#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"

using namespace percuda;

namespace {

runtime::ArrayPtr owned_memory(const percuda_array* array, std::string_view name) {
  const runtime::ArrayPtr& memory = api::required(array, name).memory;
  if (memory->is_borrowed()) api::refuse(name, "is borrowed; percuda_array_copy makes an array that is not");
  return memory;
}

}  // namespace

percuda_status percuda_list_from_arrays(percuda_array* values, percuda_array* defined, percuda_list** list,
                                        percuda_error** error) {
  return api::guarded(error, [&] {
    percuda_list*& result = api::required(list, "list");
    runtime::UntypedArray parts{owned_memory(values, "values"),
                                defined ? owned_memory(defined, "defined") : nullptr};
    const Storage storage = parts.values->storage();
    if (storage != Storage::I64 && storage != Storage::I128 && storage != Storage::F64) {
      api::refuse("values", "must be of type PERCUDA_INT64, PERCUDA_INT128 or PERCUDA_FLOAT64");
    }
    if (defined && (parts.defined->storage() != Storage::U8 || defined->shape() != values->shape())) {
      api::refuse("defined", "must be of type PERCUDA_UINT8, and of the shape of `values`");
    }
    result = new percuda_list{std::make_shared<runtime::UntypedArray>(std::move(parts))};
  });
}

percuda_status percuda_list_to_arrays(percuda_list* list, percuda_array** values, percuda_array** defined,
                                      percuda_error** error) {
  return api::guarded(error, [&] {
    const runtime::UntypedArray& parts = *api::required(list, "list").array;
    percuda_array*& values_result = api::required(values, "values");
    percuda_array*& defined_result = api::required(defined, "defined");
    auto values_handle = std::make_unique<percuda_array>(percuda_array{parts.values});
    defined_result = parts.defined ? new percuda_array{parts.defined} : nullptr;
    values_result = values_handle.release();
  });
}

void percuda_list_free(percuda_list* list) { delete list; }
