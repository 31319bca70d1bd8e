#include "runtime/heap/text_counting.hpp"

#include <algorithm>
#include <ranges>

#include "src/support/diagnostic.hpp"

namespace percuda::runtime {
namespace {

// The characters that one place of a string goes through.
struct Wheel {
  char first;
  std::uint64_t size;
};

Wheel wheel_of(char byte) {
  if (byte >= 'a' && byte <= 'z') return {'a', 26};
  if (byte >= 'A' && byte <= 'Z') return {'A', 26};
  return byte >= '0' && byte <= '9' ? Wheel{'0', 10} : Wheel{byte, 0};
}

bool counts(std::string_view text) {
  const std::string_view::const_iterator digits =
      std::ranges::find_if(text, [](char byte) { return wheel_of(byte).size != 26; });
  return !text.empty() &&
         std::all_of(digits, text.end(), [](char byte) { return wheel_of(byte).size == 10; });
}

}  // namespace

std::string counted_on(std::string_view text, std::uint64_t steps) {
  std::string next(text);
  if (steps == 0) return next;
  if (!counts(text))
    not_supported({}, "`++` on a string that is neither a number nor letters and digits", "add 1");
  for (char& byte : next | std::views::reverse) {
    const Wheel wheel = wheel_of(byte);
    steps += byte - wheel.first;
    byte = static_cast<char>(wheel.first + steps % wheel.size);
    steps /= wheel.size;
  }
  // A new letter starts at the first, and a new digit at 1.
  for (const Wheel wheel = wheel_of(text.front()); steps > 0; steps /= wheel.size) {
    if (wheel.first != '0') --steps;
    next.insert(next.begin(), static_cast<char>(wheel.first + steps % wheel.size));
  }
  return next;
}

// It ends at `last`, or before the first string that is longer.
std::uint64_t length_of_range(std::string_view first, std::string_view last) {
  constexpr std::uint64_t most = std::uint64_t{1} << 52;
  if (first.size() > last.size()) return 0;
  if (!counts(first)) return 1;
  const auto steps = std::views::iota(std::uint64_t{0}, most);
  const auto first_where = [&](const auto& is_reached) {
    return *std::ranges::partition_point(
        steps, [&](std::uint64_t step) { return !is_reached(counted_on(first, step)); });
  };
  const std::uint64_t to_last = first_where([&](const std::string& text) {
    return text.size() > last.size() || (text.size() == last.size() && text >= last);
  });
  const std::uint64_t count =
      counted_on(first, to_last) == last
          ? to_last + 1
          : first_where([&](const std::string& text) { return text.size() > last.size(); });
  if (count >= most) not_supported({}, "a range of more than 2**52 strings", "count with `++`");
  return count;
}

}  // namespace percuda::runtime
