#pragma once

#include "runtime/perl/glue/perl_api.hpp"
#include "runtime/runner/argument.hpp"

namespace percuda::perl {

// A list's doubles stand for its integers too, as far as perl prints the two alike.
inline bool is_exact_integer(double number) {
  return std::fabs(number) < 1e15 && static_cast<double>(static_cast<IV>(number)) == number;
}

// Fills empty arrays with new scalars, many at once. It takes perl's free scalars first, so that memory is
// used again. The rest are a new arena, which all cores fill.
class NewNumbers {
 public:
  // False unless the array is empty and the list compact. The list must last until `finish`, and the array
  // is not to be looked at before.
  bool add(pTHX_ AV* array, const runtime::List& list);
  void finish(pTHX);

 private:
  struct Piece {
    SV** slots;
    std::variant<const std::int64_t*, const double*> numbers;
    std::size_t count;
    std::size_t first_in_arena = 0;
  };

  static void make_arena(pTHX_ std::span<Piece> pieces);

  std::vector<Piece> pieces_;
  std::size_t count_ = 0;  // Of the scalars that are yet to be made.
};

}  // namespace percuda::perl
