#include "runtime/data/generators.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "runtime/array/generate.hpp"
#include "runtime/data/array_builder.hpp"
#include "src/support/diagnostic.hpp"
#include "src/support/text.hpp"

namespace percuda::data {
namespace {

Shape parse_shape(std::string_view text) {
  Shape shape;
  const std::string lower = lower_case(text);
  for (const std::string_view part : split(lower, 'x')) {
    std::int64_t extent = 0;
    const auto [stop, error] = std::from_chars(part.begin(), part.end(), extent);
    if (error != std::errc{} || stop != part.end() || extent < 0 || shape.size() == greatest_rank) {
      fail(Code::Data, fmt::format("{} is not a shape", excerpt(text)),
           "join the extents with x, as in 1000 or 480x640x3");
    }
    shape.push_back(extent);
  }
  return shape;
}

Number bound_of_range(std::string_view bound, std::string_view range) {
  const std::optional<Number> number = parse_number(bound);
  if (number && std::isfinite(number->as_double())) return *number;
  fail(Code::Data, fmt::format("{} is not a range", excerpt(range)),
       "write LOW..HIGH, as in random:1000:1..6 or random:1000:-1.0..1.0");
}

// Integers from one bound to the other if both are integers, and the type allows; else fractions between
// them.
runtime::ArrayPtr random_in_range(const Shape& shape, std::string_view range, std::optional<Storage> type,
                                  std::uint64_t seed) {
  const std::size_t dots = std::min(range.find(".."), range.size());
  const Number low = bound_of_range(range.substr(0, dots), range);
  const Number high = bound_of_range(range.substr(std::min(dots + 2, range.size())), range);
  const bool has_whole_bounds = low.is_integer() && high.is_integer();
  const Storage storage = type.value_or(has_whole_bounds ? Storage::I64 : Storage::F64);
  const bool draws_integers = info(storage).is_integer;
  if (draws_integers ? !has_whole_bounds || low.as_integer() > high.as_integer()
                     : low.as_double() >= high.as_double()) {
    fail(Code::Data, fmt::format("there is nothing to draw from the range {}", excerpt(range)),
         "put the lower bound first; an integer type needs whole bounds");
  }
  const double least = stored_scalar(storage, low).as_double();
  const double limit = stored_scalar(storage, high).as_double();
  if (std::isinf(least) || std::isinf(limit) || (!draws_integers && least == limit)) {
    fail(Code::Data, fmt::format("type '{}' cannot hold the range {}", info(storage).letter, excerpt(range)),
         "give the argument a wider type, such as d");
  }
  const auto integer_from = [&](Number bits) {
    const auto count = static_cast<unsigned __int128>(high.as_integer() - low.as_integer() + 1);
    return Number::integer(low.as_integer() +
                           static_cast<Int128>(count * static_cast<std::uint64_t>(bits.as_integer()) >> 64));
  };
  // Rounding to the type may reach the upper bound, which is left out.
  const auto fraction_from = [&](Number share) {
    const Number value = stored_scalar(storage, Number::fraction(std::lerp(least, limit, share.as_double())));
    return value.as_double() < limit ? value : Number::fraction(least);
  };

  const ArrayView draws(runtime::random(draws_integers ? Storage::U64 : Storage::F64, shape, seed));
  ArrayBuilder numbers;
  for (std::size_t index = 0; index < draws.size(); ++index) {
    const Number drawn = draws[index].value_or(Number{});
    numbers.add(draws_integers ? integer_from(drawn) : fraction_from(drawn));
  }
  return values_of(numbers.finish(shape, storage));
}

}  // namespace

runtime::ArrayPtr generate(std::string_view text, std::optional<Storage> type, std::uint64_t seed) {
  const auto shape = [&] { return parse_shape(text.substr(text.find(':') + 1)); };
  if (text.starts_with("zeros:")) {
    return std::make_shared<runtime::Array>(type.value_or(Storage::I64), shape());
  }
  if (text.starts_with("iota:")) return runtime::iota(type.value_or(Storage::I64), shape());
  const std::vector<std::string_view> parts = split(text, ':');
  if (!text.starts_with("random:")) return nullptr;
  if (parts.size() == 3) return random_in_range(parse_shape(parts[1]), parts[2], type, seed);
  return runtime::random(type.value_or(Storage::F64), shape(), seed);
}

}  // namespace percuda::data
