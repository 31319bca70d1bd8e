#pragma once

#include "src/specialise/kind.hpp"
#include "src/specialise/signature.hpp"
#include "src/specialise/writer.hpp"
#include "src/support/restore.hpp"

namespace percuda::specialise {

// Guards on the guess that machine arithmetic gives perl's very number, where it may silently give a near
// one.
//
// Perl computes with whole numbers as integers up to 2**64, and a double rounds them past 2**53. A test of
// every operation on doubles would cost too much, so these are made where integers enter doubles, and where a
// double that may stand for an integer shows.
class RoundingGuards {
 public:
  RoundingGuards(Writer& writer, const Signature& signature)
      : writer_(writer),
        is_grid_(signature.grid_rank > 0),
        are_on_(signature.guards_rounding && !signature.fast && signature.precision == Precision::Double &&
                !signature.widening.boxes_fractions()) {}

  bool are_on() const { return are_on_; }
  [[nodiscard]] Restore<int> inside_loop() { return {loop_depth_, loop_depth_ + 1}; }

  // The integer is about to be held as a double.
  void on_conversion(const ir::ExprPtr& integer, Span span);
  // Whether `on_result` wants to see `+`, `-` or `*` of these, computed in doubles.
  bool watch(const Value& left, const Value& right) const;
  void on_result(const ir::ExprPtr& result, Span span);
  // List::Util's `product` goes on in doubles from a total of -1.
  void on_product(const ir::ExprPtr& total, Span span);
  // `/` of integers.
  void on_ratio(const ir::ExprPtr& dividend, const ir::ExprPtr& ratio, Span span);
  // An integer's constant power has been multiplied out, and fits.
  void on_integer_power(const ir::ExprPtr& base, int factors, Span span);
  // The boxed value is printed, handed to the caller, or from now on taken for the very number that perl has.
  void on_escape(const Kind& kind, const ir::ExprPtr& boxed, Span span);
  // The sign of the double matters even if it is zero. An integer zero has none.
  void on_sign(const ir::ExprPtr& fraction, Span span);

 private:
  void require(const ir::ExprPtr& condition, Span span, Guess guess = Guess::DoubleIsExact);

  Writer& writer_;
  bool is_grid_;
  bool are_on_;
  int loop_depth_ = 0;
};

}  // namespace percuda::specialise
