#pragma once

// What the primitives' sources share.

#include <cstdint>
#include <memory>

#include "runtime/array/array.hpp"
#include "src/support/parts.hpp"

namespace percuda::collective {

inline runtime::ArrayPtr new_list(Storage storage, std::size_t size) {
  return std::make_shared<runtime::Array>(storage, runtime::Shape{static_cast<std::int64_t>(size)});
}

template <class Element>
Element* elements_of(runtime::Array& array, runtime::Access access) {
  return reinterpret_cast<Element*>(array.on_host(access).data());
}

}  // namespace percuda::collective
