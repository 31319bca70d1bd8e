#include "runtime/cpu/private_copies.hpp"

#include <algorithm>
#include <cstring>

namespace percuda::cpu {
namespace {

Number combine(Combiner combiner, Number original, Number so_far, Number next) {
  if (!original.is_integer()) {
    if (combiner == Combiner::Sum) {
      return Number::fraction(so_far.as_double() + (next.as_double() - original.as_double()));
    }
    return (next.as_double() < so_far.as_double()) == (combiner == Combiner::Least) ? next : so_far;
  }
  const Int128 one = so_far.as_integer();
  const Int128 other = next.as_integer();
  switch (combiner) {
    case Combiner::Least: return Number::integer(std::min(one, other));
    case Combiner::Greatest: return Number::integer(std::max(one, other));
    case Combiner::BitAnd: return Number::integer(one & other);
    case Combiner::BitOr: return Number::integer(one | other);
    case Combiner::BitXor: return Number::integer(one ^ other ^ original.as_integer());
    default: return Number::integer(one + other - original.as_integer());
  }
}

Number wrapped(Storage storage, Number value) {
  const StorageInfo& limits = info(storage);
  if (!limits.is_integer) return value;
  const Int128 size = limits.greatest - limits.least + 1;
  return Number::integer(((value.as_integer() - limits.least) % size + size) % size + limits.least);
}

}  // namespace

bool is_worth_copying(const runtime::Array& array) {
  constexpr std::size_t most_elements = std::size_t{1} << 16;
  return array.size() <= most_elements;
}

bool has_headroom(runtime::Array& array, std::span<const std::int64_t> grid) {
  constexpr std::uint64_t fewest_cells = 1 << 20;
  constexpr std::int64_t room = std::int64_t{1} << 62;
  if (array.storage() != Storage::I64 || array.size() < 2 || runtime::product_of(grid) < fewest_cells)
    return false;
  const auto* const counts =
      reinterpret_cast<const std::int64_t*>(array.on_host(runtime::Access::Read).data());
  return std::all_of(counts, counts + array.size(),
                     [](std::int64_t count) { return count > -room && count < room; });
}

void merge_copies(const Merge& merge, runtime::Array& array, const std::vector<runtime::ArrayPtr>& copies) {
  const Storage storage = array.storage();
  const std::size_t bytes = info(storage).bytes;
  std::byte* const elements = array.on_host(runtime::Access::Write).data();
  std::vector<const std::byte*> others;
  for (const runtime::ArrayPtr& copy : copies) {
    if (copy) others.push_back(copy->on_host(runtime::Access::Read).data());
  }
  for (std::size_t at = 0; at < array.size(); ++at) {
    std::optional<Number> total;
    for (const std::byte* other : others) {
      if (std::memcmp(other + at * bytes, elements + at * bytes, bytes) == 0) continue;
      const Number next = load_element(storage, other, at);
      total = total ? combine(merge.combiner, load_element(storage, elements, at), *total, next) : next;
    }
    if (total && !store_element(storage, elements, at, merge.wraps ? wrapped(storage, *total) : *total)) {
      fail(Code::DoesNotFit, merge.span,
           "overflow: the total " + does_not_fit_message(storage, to_exact_string(*total)));
    }
  }
}

}  // namespace percuda::cpu
