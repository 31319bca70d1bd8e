#pragma once

// What the innermost loops of code without lanes need. Only Clang compiles it.

namespace pc {

template <class Counter>
PC_FUNCTION Counter end_of_strip(Counter counter, Counter end, u32 length) {
  return static_cast<u64>(end) - counter > length ? counter + static_cast<Counter>(length) : end;
}

// Adds chunks of terms with the serial loop's bits, but without waiting for each addition.
//
// While a sum stays between two powers of two, adding a term adds that term rounded to the sum's last place,
// unless it lies halfway. The rounded terms add up exactly in any order. A chunk that has such a tie, or that
// might take the sum past a power of two, is left to the serial loop.
class OrderedAdder {
 public:
  static constexpr int chunk = 128;

  // After failures in a row, more and more chunks go untried.
  PC_FUNCTION bool tries(u64 trips_left) { return trips_left > chunk && --chunks_to_skip_ < 0; }

  // False, with the sum as it was, if it cannot.
  template <class Counter, class Term>
  PC_FUNCTION bool add(double& sum, Counter first, Term term) {
    alignas(Part) double terms[chunk];
#pragma clang loop unroll(disable)
    for (int at = 0; at < chunk; ++at) terms[at] = term(first + at);
    const bool is_done = add_rounded(sum, terms);
    chunks_to_skip_ = is_done ? 0 : patience_ / 2;
    patience_ = is_done ? 0 : patience_ < 256 ? 2 * patience_ + 1 : patience_;
    return is_done;
  }

 private:
#ifdef __AVX512F__
  static constexpr int width = 16;
#else
  static constexpr int width = 8;
#endif
  using Part = double __attribute__((ext_vector_type(width)));

  template <class Fold>
  static PC_FUNCTION double folded(const Part& part, Fold fold) {
#ifdef __AVX512F__
    const auto eight = fold(part.lo, part.hi);
#else
    const auto eight = part;
#endif
    const auto four = fold(eight.lo, eight.hi);
    const auto two = fold(four.lo, four.hi);
    return fold(two.lo, two.hi);
  }

  static PC_FUNCTION bool add_rounded(double& sum, const double* terms) {
    const double size = __builtin_fabs(sum);
    if (!(size > 0x1p-900 && size < 0x1p1000)) return false;
    const double least = bit_cast<double>(bit_cast<u64>(size) >> 52 << 52);
    const double middle = 1.5 * least;
    const auto plus = [](auto one, auto other) __attribute__((always_inline)) { return one + other; };
    const auto greater = [](auto one, auto other) __attribute__((always_inline)) {
      return one > other ? one : other;
    };
    Part total{};
    Part magnitude{};
    Part error{};
#pragma clang loop unroll(disable)
    for (int at = 0; at < chunk; at += width) {
      const Part term = *reinterpret_cast<const Part*>(terms + at);
      const Part rounded = (term + middle) - middle;
      total += rounded;
      magnitude += __builtin_elementwise_abs(rounded);
      error = greater(error, __builtin_elementwise_abs(term - rounded));
    }
    const double reach = folded(magnitude, plus);
    if (!(size - reach > least && size + reach < 2 * least && folded(error, greater) < least * 0x1p-53))
      return false;
    sum += folded(total, plus);
    return true;
  }

  int chunks_to_skip_ = 1;  // Most sums start at zero.
  int patience_ = 0;
};

}  // namespace pc
