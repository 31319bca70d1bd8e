#include "src/lower/random.hpp"

#include "src/lower/lowering.hpp"
#include "src/prelude/drand48.hpp"

namespace percuda::core {

RandomDraws::RandomDraws(Lowering& all)
    : kernel_(all.kernel),
      builder_(all.builder),
      expressions_(all.expressions),
      random_source_(all.options.random) {}

void RandomDraws::declare_generator(Span span) {
  const Restore owner(builder_.owner, std::nullopt);
  kernel_.seed = builder_.declare("$seed", Builder::Mutability::ReadOnly);
  if (kernel_.is_plain() && random_source_ == RandomSource::Perl) kernel_.generator = {seed_, draws_};
  builder_.prologue.insert(builder_.prologue.begin(), {{span, Assign{seed_, make(span, Read{*kernel_.seed})}},
                                                       {span, Assign{draws_, make_integer(span, 0)}}});
}

// Gives what `srand` returns.
ExprPtr RandomDraws::reseed(const ExprPtr& given, Span span) {
  const auto with_constant = [&](Operator op, const ExprPtr& left, Int128 right) {
    return make(span, Apply{op, true}, {left, make_integer(span, right)});
  };
  builder_.emit(span, Assign{draws_, make_integer(span, 0)});
  if (!kernel_.generator) {
    builder_.emit(span, Assign{seed_, with_constant(Operator::BitOr, given, 0)});
    return given;
  }
  // As pc::drand48_seeded, of the seed without its sign and its fraction.
  ExprPtr whole =
      builder_.copy(make(span, Apply{Operator::Int}, {make(span, Apply{Operator::Abs}, {given})}));
  const ExprPtr high =
      with_constant(Operator::Multiply, with_constant(Operator::BitAnd, whole, UINT32_MAX), 1 << 16);
  builder_.emit(span, Assign{seed_, with_constant(Operator::Add, high, pc::drand48_low_bits)});
  return whole;
}

// A number depends only on the seed, the cell, and how many the cell has drawn since it got the seed.
ExprPtr RandomDraws::random(const ast::Call& call, Span span, bool is_seeding) {
  require_count(call.name, span, call.arguments.size(), 0, 1);
  const ExprPtr zero = make_integer(span, 0);
  ExprPtr one = make_integer(span, 1);
  const ExprPtr seed = make(span, Read{seed_});
  const ExprPtr draws = make(span, Read{draws_});
  if (!kernel_.seed) declare_generator(span);
  const ExprPtr given =
      call.arguments.empty() ? nullptr : builder_.copy(expressions_.scalar(*call.arguments[0]));
  if (is_seeding) return given ? reseed(given, span) : one;
  const ExprPtr stream = kernel_.is_plain() ? zero : make(span, Form::Cell);
  ExprPtr drawn = builder_.copy(kernel_.generator ? make(span, Form::PerlRandom, {seed, draws})
                                                  : make(span, Form::Random, {seed, stream, draws}));
  builder_.emit(span, Assign{draws_, make(span, Apply{Operator::Add, true}, {draws, one})});
  if (!given) return drawn;
  const ExprPtr limit = make(span, Form::Choice, {operation(Operator::Equal, given, zero), one, given});
  return operation(Operator::Multiply, drawn, limit);
}

}  // namespace percuda::core
