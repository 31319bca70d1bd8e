#include "runtime/api/strided.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "src/support/diagnostic.hpp"

namespace percuda::api {
namespace {

using runtime::Access;

// Calls `visit` with the offset of each element, in the order of a dense array.
template <class Visit>
void for_each_offset(const Layout& layout, const Visit& visit) {
  const std::size_t last = layout.shape.size() - 1;
  std::vector<std::int64_t> subscripts(last);
  for (std::int64_t row = layout.reach().before;;) {
    for (std::int64_t index = 0; index < layout.shape[last]; ++index) {
      visit(row + index * layout.strides[last]);
    }

    std::size_t axis = last;
    for (; axis > 0 && subscripts[axis - 1] + 1 == layout.shape[axis - 1]; --axis) {
      row -= std::exchange(subscripts[axis - 1], 0) * layout.strides[axis - 1];
    }
    if (axis == 0) return;
    ++subscripts[axis - 1];
    row += layout.strides[axis - 1];
  }
}

}  // namespace

bool Layout::is_dense() const {
  if (std::ranges::count(shape, 0) > 0) return true;
  std::int64_t expected = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; expected *= shape[axis]) {
    if (shape[axis] > 1 && strides[axis] != expected) return false;
  }
  return true;
}

Layout::Reach Layout::reach() const {
  constexpr Int128 address_space = Int128{1} << 56;
  Reach reach;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Int128 step = Int128{shape[axis] - 1} * strides[axis];
    const Int128 distance = step < 0 ? -step : step;
    if (reach.length + distance > address_space) fail(Code::Argument, "the buffer's strides are too large");
    reach.length += static_cast<std::int64_t>(distance);
    if (step < 0) reach.before += static_cast<std::int64_t>(distance);
  }
  return reach;
}

bool Layout::may_overlap_itself() const {
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.emplace_back(std::abs(strides[axis]), shape[axis]);
  }
  std::ranges::sort(axes);
  std::int64_t covered = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < covered) return true;
    covered += stride * (extent - 1);
  }
  return false;
}

runtime::ArrayPtr gather(runtime::Array& memory, const Layout& layout) {
  auto dense = std::make_shared<runtime::Array>(memory.storage(), layout.shape);
  const std::byte* from = memory.on_host(Access::Read).data();
  std::byte* to = dense->on_host(Access::Overwrite).data();
  with_element_type(memory.storage(), [&]<class Element>(std::type_identity<Element>) {
    for_each_offset(layout, [&](std::int64_t offset) {
      std::memcpy(to, from + offset * sizeof(Element), sizeof(Element));
      to += sizeof(Element);
    });
  });
  return dense;
}

void scatter(runtime::Array& dense, runtime::Array& memory, const Layout& layout) {
  const std::byte* from = dense.on_host(Access::Read).data();
  std::byte* to = memory.on_host(Access::Write).data();
  with_element_type(memory.storage(), [&]<class Element>(std::type_identity<Element>) {
    for_each_offset(layout, [&](std::int64_t offset) {
      std::memcpy(to + offset * sizeof(Element), from, sizeof(Element));
      from += sizeof(Element);
    });
  });
}

}  // namespace percuda::api
