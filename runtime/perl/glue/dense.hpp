#pragma once

#include "runtime/perl/glue/failure.hpp"

namespace percuda::perl {

using Shape = std::span<const std::int64_t>;

// The elements of a rectangular Perl array, as percuda_list_from_arrays takes them.
struct Dense {
  ArrayHandle values;
  ArrayHandle defined;  // Null if no element is undef.
};

inline Shape shape_of(const percuda_array* array) {
  return {percuda_array_shape(array), percuda_array_rank(array)};
}

inline ArrayHandle zeros(percuda_type type, Shape shape) {
  percuda_array* array = nullptr;
  check(percuda_array_zeros, type, shape.size(), shape.data(), &array);
  return ArrayHandle(array);
}

inline ArrayHandle copy_of(percuda_array* array, percuda_type type) {
  percuda_array* copy = nullptr;
  check(percuda_array_copy, array, type, &copy);
  return ArrayHandle(copy);
}

template <class Element>
Element* host_elements(percuda_array* array, percuda_access access) {
  void* data = nullptr;
  check(percuda_array_host_data, array, access, &data);
  return static_cast<Element*>(data);
}

inline bool is_integer_type(percuda_type type) { return type >= PERCUDA_INT8 && type <= PERCUDA_INT128; }

}  // namespace percuda::perl
