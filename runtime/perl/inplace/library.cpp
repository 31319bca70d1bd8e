#include "runtime/perl/inplace/library.hpp"

namespace percuda::perl::inplace {
namespace {

using enum LibraryFunction;

constexpr std::array<std::pair<std::string_view, LibraryFunction>, 6> functions{
    {{"List::Util::sum", Sum},
     {"List::Util::sum0", Sum},
     {"List::Util::min", Least},
     {"List::Util::max", Greatest},
     {"POSIX::floor", Floor},
     {"POSIX::ceil", Ceiling}}};

LibraryFunction function_named_by(pTHX_ CV* code) {
  const GV* const glob = CvISXSUB(code) && !CvCONST(code) ? CvGV(code) : nullptr;
  if (!glob || !GvSTASH(glob) || !HvNAME(GvSTASH(glob))) return Other;
  const std::string name = std::string(HvNAME(GvSTASH(glob))) + "::" + GvNAME(glob);
  const auto* const found = std::ranges::find(functions, name, [](const auto& row) { return row.first; });
  return found == functions.end() ? Other : found->second;
}

// It gives the very argument. With a NaN, versions of List::Util differ.
std::optional<Item> extreme(const Step& step, std::span<const Item> pair, bool wants_least) {
  const std::optional<Item> one = step.scalars.number(pair[0]);
  const std::optional<Item> other = one ? step.scalars.number(pair[1]) : std::nullopt;
  if (!other) return std::nullopt;
  const Real first = step.scalars.real_of(*one);
  const Real second = step.scalars.real_of(*other);
  if (step.trace.test_real(first, Condition::Less, second)) return pair[wants_least ? 0 : 1];
  if (step.trace.test_real(second, Condition::Less, first)) return pair[wants_least ? 1 : 0];
  return step.trace.test_real(first, Condition::Equal, second) ? std::optional(pair[wants_least ? 0 : 1])
                                                               : std::nullopt;
}

std::optional<Item> result_of(const Step& step, LibraryFunction function, std::span<const Item> arguments) {
  if (function == Floor || function == Ceiling) {
    const std::optional<Real> value = arguments.size() == 1 ? step.scalars.real(arguments[0]) : std::nullopt;
    if (!value) return std::nullopt;
    return Item::real(function == Floor ? step.trace.call<double, double>(::floor, *value)
                                        : step.trace.call<double, double>(::ceil, *value));
  }
  if (function == Other || arguments.empty()) return std::nullopt;
  std::optional<Item> result = term_of_sum(step, arguments[0]);
  if (result && function != Sum) result = arguments[0];
  for (const Item& argument : arguments.subspan(1)) {
    if (!result) break;
    result = function == Sum ? add_as_sum_does(step, *result, argument)
                             : extreme(step, std::array{*result, argument}, function == Least);
  }
  return result;
}

}  // namespace

LibraryFunction library_function(const Step& step, CV* code) {
  dTHX;
  const LibraryFunction function = function_named_by(aTHX_ code);
  if (function != Other) step.trace.observe(step.trace.load(step.in_body(Traced(code), CvXSUB(code))));
  return function;
}

Next do_library_call(const Step& step, CV* code) {
  const std::span<Item> items = *step.stack.list();
  const std::optional<Item> result =
      result_of(step, library_function(step, code), items.first(items.size() - 1));
  if (!result) return std::nullopt;
  step.stack.replace(items.size() + 1, *result);
  return step.op->op_next;
}

CV* sum_around(const Step& step, OP* map) {
  Step naming = step;
  naming.op = map->op_next;
  const bool is_call = naming.op && naming.op->op_type == OP_GV && naming.op->op_next->op_type == OP_ENTERSUB;
  OP* const list = op_parent(map);
  if (!is_call || op_parent(list) != naming.op->op_next || OpSIBLING(cLISTOPx(list)->op_first) != map)
    return nullptr;
  CV* const code = step.sub_named(naming.own_glob());
  return code && library_function(step, code) == Sum ? code : nullptr;
}

std::optional<Item> term_of_sum(const Step& step, const Item& item) {
  std::optional<Item> number = step.scalars.number(item);
  if (!number || number->kind == Item::Kind::Double || item.is_number()) return number;
  const bool has_double =
      item.kind != Item::Kind::Sv || (step.scalars.flags(step.scalars.pointer(item), SVf_NOK) & SVf_NOK);
  return has_double ? Item::real(step.scalars.real_of(*number)) : number;
}

std::optional<Item> add_as_sum_does(const Step& step, const Item& sum, const Item& term) {
  const std::optional<Item> left = term_of_sum(step, sum);
  const std::optional<Item> right = left ? term_of_sum(step, term) : std::nullopt;
  if (!right) return std::nullopt;
  if (left->kind == Item::Kind::Double || right->kind == Item::Kind::Double) {
    return Item::real(
        step.trace.compute_real(Opcode::Add, step.scalars.real_of(*left), step.scalars.real_of(*right)));
  }
  const std::optional<Word> total = step.trace.compute_exactly(Opcode::Add, left->word(), right->word());
  return total ? std::optional(Item::integer(*total)) : std::nullopt;
}

}  // namespace percuda::perl::inplace
