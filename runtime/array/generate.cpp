#include "runtime/array/generate.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

// The SplitMix64 generator. The standard's engines take longer than the memory that they fill.
class SplitMix {
 public:
  explicit SplitMix(std::uint64_t seed) : state_(seed) {}

  std::uint64_t operator()() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

 private:
  std::uint64_t state_;
};

template <class Element, class Next>
void fill_with(Array& array, Next next) {
  auto* elements = reinterpret_cast<Element*>(array.on_host(Access::Overwrite).data());
  std::generate_n(elements, array.size(), [&] { return static_cast<Element>(next()); });
}

// Draws no more digits than the element holds, so that nothing rounds up to 1.
template <class Element, int Digits>
void fill_with_fractions(Array& array, SplitMix& bits) {
  constexpr double step = 1.0 / (std::int64_t{1} << Digits);
  fill_with<Element>(
      array, [&] { return static_cast<double>(static_cast<std::int64_t>(bits() >> (64 - Digits))) * step; });
}

void fill_with_bits(Array& array, SplitMix& bits) {
  const std::span<std::byte> bytes = array.on_host(Access::Overwrite);
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(std::uint64_t)) {
    const std::uint64_t word = bits();
    std::memcpy(&bytes[offset], &word, std::min(sizeof word, bytes.size() - offset));
  }
}

}  // namespace

ArrayPtr iota(Storage storage, Shape shape) {
  auto array = std::make_shared<Array>(storage, std::move(shape));
  if (array->size() > 0 && !as_stored(storage, Number::integer(array->size() - 1))) {
    fail(Code::DoesNotFit, does_not_fit_message(storage, std::to_string(array->size() - 1)));
  }
  with_element_type(storage, [&]<class Element>(std::type_identity<Element>) {
    using Counter = std::conditional_t<std::is_same_v<Element, pc::Half>, double, std::int64_t>;
    fill_with<Element>(*array, [next = Counter{0}]() mutable { return next++; });
  });
  return array;
}

ArrayPtr random(Storage storage, Shape shape, std::uint64_t seed) {
  auto array = std::make_shared<Array>(storage, std::move(shape));
  SplitMix bits(seed);
  switch (storage) {
    case Storage::F16: fill_with_fractions<pc::Half, 11>(*array, bits); break;
    case Storage::F32: fill_with_fractions<float, 24>(*array, bits); break;
    case Storage::F64: fill_with_fractions<double, 53>(*array, bits); break;
    case Storage::I128: fill_with<Int128>(*array, [&] { return static_cast<std::int64_t>(bits()); }); break;
    default: fill_with_bits(*array, bits);
  }
  return array;
}

}  // namespace percuda::runtime
