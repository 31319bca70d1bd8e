#include "src/lower/subs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "src/lower/lowering.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {
namespace {

constexpr std::size_t deepest_call = 64;
constexpr std::size_t most_bodies_of_sub = 64;
// A sub that passes itself one more argument each time must not need a body for each number.
constexpr std::size_t most_separate_arguments = 12;

// Whether a call without parentheses took more than a named unary operator does, as in `floor $v < 2`. A sub
// from a running program is parsed without the declarations around it.
bool was_read_as_list_operator(const ast::Call& call, Span span) {
  if (call.arguments.empty() || call.arguments.back()->span.end != span.end) return false;
  const ast::Expr& operand = *call.arguments[0];
  const auto* binary = operand.as<ast::Binary>();
  return call.arguments.size() > 1 || (binary && binary->op > ast::BinaryOp::ShiftRight) ||
         operand.as<ast::Chain>() || operand.as<ast::Ternary>() || operand.as<ast::Assignment>();
}

// The number that is all of a constant sub's body, or null.
const ast::Expr* number_of_constant(const ast::Sub& sub) {
  const ast::Expr* only = sub.prototype == "" && !sub.unparsed ? sole_expression(sub.body) : nullptr;
  const auto* comma = only ? only->as<ast::List>() : nullptr;
  if (comma && comma->items.size() == 1) only = comma->items[0].get();
  const auto* sign = only ? only->as<ast::Unary>() : nullptr;
  const ast::Expr* size = sign && sign->op == ast::UnaryOp::Negate ? sign->operand.get() : only;
  return size && size->as<ast::NumberLiteral>() ? only : nullptr;
}

}  // namespace

bool can_take(const ast::Sub& sub, const Pieces& arguments) {
  if (!sub.signature ||
      std::ranges::count(arguments, Piece::Kind::Value, &Piece::kind) != std::ssize(arguments))
    return true;
  const auto is_scalar = [](const ast::Parameter& parameter) { return parameter.name.starts_with('$'); };
  const auto is_required = [&](const ast::Parameter& parameter) {
    return is_scalar(parameter) && !parameter.default_value;
  };
  return std::ssize(arguments) >= std::ranges::count_if(*sub.signature, is_required) &&
         (arguments.size() <= sub.signature->size() || !std::ranges::all_of(*sub.signature, is_scalar));
}

SubLowering::SubLowering(Lowering& all)
    : offer_(all.offer),
      hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      statements_(all.statements),
      results_(all.results),
      expressions_(all.expressions),
      containers_(all.containers),
      lists_(all.lists),
      missing_(all.missing),
      moves_(all.moves),
      piece_lists_(all.piece_lists),
      closure_values_(all.closure_values),
      exceptions_(all.exceptions),
      arguments_(all.arguments) {}

ExprPtr SubLowering::closure(Callee callee, Span span) {
  if (!callee.closure) {
    // A named sub is the same closure wherever it is mentioned.
    const auto known = std::ranges::find_if(closures_, [&](const Callee& other) {
      return callee.sub && callee.captured.empty() && other.captured.empty() && other.sub == callee.sub;
    });
    callee.closure = known - closures_.begin();
    if (known == closures_.end()) closures_.push_back(callee);
  }
  return make(span, Closure{*callee.closure});
}

// It sees $_ as it is when it is called.
ExprPtr SubLowering::closure_over_here(const ast::Sub* sub, const ast::Block* block, Span span,
                                       bool compares) {
  Lexicals captured = frames_.top().lexicals;
  std::erase_if(captured,
                [](const auto& bound) { return bound.first == "$_" || bound.first.starts_with("$::"); });
  return closure({sub, frames_.top().surroundings, std::move(captured), block, compares, true}, span);
}

ExprPtr SubLowering::sub_reference(const std::string& name, Span span) {
  ExprPtr inner = frames_.lexical("&" + name);
  if (inner && inner->as<Closure>()) return inner;
  const Meaning meaning = inner ? Meaning{} : variables_.look_up("&" + name, span);
  const auto* named = std::get_if<NamedSub>(&meaning);
  if (!named)
    not_supported(span, "a reference to a sub that is not in this file", "wrap the call in `sub { ... }`");
  return closure({named->sub, named->surroundings}, span);
}

Pieces SubLowering::code_call(const ast::CodeCall& call, Span span, Context context) {
  ExprPtr code = expressions_.scalar(*call.code);
  const std::optional<std::size_t> number = builder_.closure_in(*code);
  if (!number && !kernel_.is_plain()) {
    not_supported(span, "a call through a code reference that a grid kernel did not put in a variable itself",
                  "call a named sub of the same file");
  }
  if (!number && !offer_ && !hindsight_.has(Need::ClosureValues)) hindsight_.learn(Need::ClosureValues);
  if (!number) code = builder_.copy(code);
  missing_.mark_created(call.arguments, Creates::Slices);
  const Pieces arguments =
      call.shares_arguments ? fresh(arguments_.argument_array(span)) : lists_.pieces_of(call.arguments);
  return number ? run(closures_[*number], arguments, span, context)
                : closure_values_.call_value(code, arguments, span, context);
}

Pieces SubLowering::call_sub(const Callee& callee, const ast::Call& call, Span span, Context context) {
  if (call.assumed_constant && callee.sub->prototype != "" && !callee.surroundings.in_library) {
    not_supported(span, "a call without parentheses before a sign", fmt::format("write {}(...)", call.name));
  }
  if (callee.sub->prototype == "$" && was_read_as_list_operator(call, span)) {
    not_supported(span, "a call without parentheses before this operator",
                  fmt::format("write {}(...)", call.name));
  }
  // It needs no statements, and so may be part of a table.
  const ast::Expr* number =
      call.arguments.empty() && !frames_.top().surroundings.use_integer && !callee.surroundings.use_integer
          ? number_of_constant(*callee.sub)
          : nullptr;
  if (number) return as_pieces({make(span, expressions_.scalar(*number)->node)});
  return run(callee, arguments_.sub_arguments(*callee.sub, call), span, context);
}

namespace {

void check_callable(const ast::Sub& sub, Span call) {
  if (sub.unparsed) throw Error(*sub.unparsed);
  if (std::ranges::count(sub.attributes, "lvalue", &ast::Attribute::name) > 0)
    not_supported(call, "a call of an `:lvalue` sub", "return the value, or a reference");
}

}  // namespace

Pieces SubLowering::run(const Callee& callee, Pieces arguments, Span span, Context context) {
  if (callee.sub) check_callable(*callee.sub, span);

  const bool is_running = std::ranges::any_of(frames_.all(), [&](const Frame& caller) {
    return caller.callee && caller.callee->span() == callee.span() &&
           caller.callee->closure == callee.closure;
  });
  if (is_running && !hindsight_.has(Need::OwnBody, callee.span()) && !callee.surroundings.in_library) {
    if (!kernel_.is_plain()) not_supported(span, "recursion in a grid kernel", "write it as a loop");
    hindsight_.learn(Need::OwnBody, callee.span());
  }
  const bool has_own_body = hindsight_.has(Need::OwnBody, callee.span());
  if (frames_.depth() > deepest_call) {
    not_supported(span, fmt::format("calls over {} deep", deepest_call), "merge some helpers");
  }

  Values leading;
  while (!arguments.empty() && (!has_own_body || leading.size() < most_separate_arguments)) {
    const std::optional<Values> values = piece_lists_.counted({arguments.front()});
    if (!values) break;
    for (const ExprPtr& value : *values) leading.push_back(builder_.settle(value));
    arguments.erase(arguments.begin());
  }
  const ExprPtr rest = arguments.empty() ? nullptr : containers_.copies_of(arguments, span);
  if (has_own_body) return call_own_body(callee, leading, rest, span, context);

  const bool holds_arguments = kernel_.is_plain() && callee.sub && keeps_using_arguments(*callee.sub, false);
  if (holds_arguments && kernel_.has_aliases)
    std::ranges::transform(leading, leading.begin(), [&](const ExprPtr& one) { return lasting_alias(one); });
  Result result = results_.new_result(context, callee.span());
  const VariableId first_own = builder_.next_variable();
  for (const ExprPtr& argument : leading) builder_.note_alias(argument);
  Block body = enter(callee, leading, rest, span, result, true);
  for (const ExprPtr& argument : holds_arguments ? leading : Values{})
    builder_.refuse_stale_alias(argument, body);
  if (holds_arguments) moves_.refuse_moving(MoveGuards::held_by_index(as_pieces(leading)), body, first_own);
  return results_.collect(result, std::move(body), span);
}

Pieces SubLowering::run_in_arm(const NamedSub& sub, const Pieces& arguments, Span span, Context context) {
  constexpr std::size_t most_inlined_statements = 400;
  const std::size_t before = builder_.statement_count();
  Pieces values = run({sub.sub, sub.surroundings}, arguments, span, context);
  if (builder_.statement_count() - before > most_inlined_statements &&
      !hindsight_.has(Need::OwnBody, sub.sub->span))
    hindsight_.learn(Need::OwnBody, sub.sub->span);
  return values;
}

// The callee's code, which delivers to `result`.
Block SubLowering::enter(const Callee& callee, const Values& leading, const ExprPtr& rest, Span span,
                         Result& result, bool is_inlined) {
  Values originals = rest ? builder_.originals_of(rest) : Values{};
  for (const ExprPtr& argument : leading) {
    if (kernel_.is_plain()) std::ranges::copy(builder_.originals_of(argument), std::back_inserter(originals));
  }
  frames_.push({.callee = callee,
                .surroundings = callee.surroundings,
                .library_call = callee.surroundings.in_library ? std::optional(span) : std::nullopt,
                .is_inlined = is_inlined,
                .lexicals = callee.captured,
                .arguments = {leading.begin(), leading.end()},
                .rest = rest,
                .copied = std::move(originals),
                .first_own = builder_.next_variable(),
                .exit = builder_.label(),
                .result = result});
  if (callee.compares) {
    frames_.bind("$::a", leading[0]);
    frames_.bind("$::b", leading[1]);
  }
  Block code = builder_.capture([&] {
    if (callee.sub && callee.sub->signature) arguments_.bind_signature(*callee.sub->signature, span);
    Block body = builder_.capture(
        [&] { statements_.block(callee.sub ? callee.sub->body : *callee.block, &frames_.top().result); });
    builder_.emit(span, Region{frames_.top().exit, std::move(body)});
  });
  result = frames_.top().result;
  frames_.pop();
  return code;
}

// Perl makes an element that is missing only if the sub assigns to it.
ExprPtr SubLowering::lasting_alias(const ExprPtr& argument) {
  if (!may_be_alias(*argument) || argument->as<Read>()) return argument;
  const ExprPtr is_there =
      argument->is(Form::Element) ? builder_.copy(operation(Operator::Less, index_from_start(*argument),
                                                            length_of(argument->operands[0])))
      : argument->is(Form::Entry) ? builder_.copy(make(argument->span, Form::Exists, {argument}))
                                  : make_integer(argument->span, 1);
  return make(argument->span, Form::Choice, {is_there, builder_.stand_in(argument), argument});
}

// As against a copy that stands for one.
bool SubLowering::is_very_element(const ExprPtr& argument) const {
  const auto* whole = argument->is_part() ? argument->operands[0]->as<Read>() : nullptr;
  return whole && !containers_.stands_for_aliases(whole->variable) && builder_.originals_of(argument).empty();
}

// A copy will do unless the sub may change the argument, or see it change.
Passing SubLowering::passing_of(const Callee& callee, const ExprPtr& argument) const {
  const auto* read = argument->as<Read>();
  if (!callee.sub || builder_.closure_in(*argument)) return {};
  if (kernel_.has_aliases) return Passing::of_alias(builder_, *argument);
  if (!read && !is_very_element(argument)) return {};
  const auto is_argument = [&](const auto& bound) {
    return same(*bound.second, *argument) && mentions(*callee.sub, bound.first);
  };
  const bool may_reach = !read || builder_.is_outer(read->variable) ||
                         builder_.cells().contains(read->variable) ||
                         std::ranges::any_of(callee.captured, is_argument);
  const bool needs_alias =
      assigns_to_arguments(*callee.sub) || (may_reach && keeps_using_arguments(*callee.sub, read != nullptr));
  return needs_alias ? Passing::of_alias(builder_, *argument) : Passing{};
}

Pieces SubLowering::emit_call(Call call, Span span, Context context) {
  const ExprPtr result =
      context == Context::Void ? nullptr : make(span, Read{call.results.emplace_back(builder_.temporary())});
  builder_.emit(span, std::move(call));
  exceptions_.rethrow_after_call(span);
  if (!result) return {};
  return context == Context::Scalar ? as_pieces({result}) : fresh(result);
}

Pieces SubLowering::call_own_body(const Callee& callee, const Values& leading, const ExprPtr& rest, Span span,
                                  Context context) {
  SubKey key{
      callee.span(),   callee.closure,         context == Context::PaddedList ? Context::List : context, {},
      rest != nullptr, exceptions_.is_caught()};
  Call call;
  Values copied = rest ? Values{rest} : Values{};
  for (ExprPtr argument : leading) {
    if (kernel_.has_aliases && argument->is_part() && callee.sub && assigns_to_arguments(*callee.sub))
      builder_.copy(make(span, Form::Create, {argument}));
    if (kernel_.has_aliases && may_be_alias(*argument)) argument = builder_.stand_in(argument);
    const Passing passing = key.passing.emplace_back(passing_of(callee, argument));
    if (key.arguments.emplace_back(builder_.closure_in(*argument))) continue;
    std::ranges::copy(passing.pack(builder_, argument), std::back_inserter(call.arguments));
    if (passing.is_copy()) copied.push_back(argument);
    if (passing.is_element()) call.held_by_index.push_back(argument->operands[0]);
  }
  if (rest) call.arguments.push_back(rest);
  for (const ExprPtr& argument : copied) {
    for (const ExprPtr& original : builder_.originals_of(argument, true)) {
      if (callee.sub && keeps_using_arguments(*callee.sub, !original->is_part()))
        call.originals.push_back(original);
    }
  }
  call.sub = own_body(callee, key, span);
  return emit_call(std::move(call), span, context);
}

void SubLowering::add_dispatcher(Span span) {
  sub_keys_.emplace_back();
  kernel_.subs.push_back({"closure", span});
}

// The place among the kernel's subs of the one for such calls, which is lowered on first need.
std::size_t SubLowering::own_body(const Callee& callee, const SubKey& key, Span span) {
  const std::size_t place = std::ranges::find(sub_keys_, key) - sub_keys_.begin();
  if (place < sub_keys_.size()) return place;
  if (std::cmp_equal(std::ranges::count(sub_keys_, key.callee, &SubKey::callee), most_bodies_of_sub)) {
    not_supported(span, "recursion that passes on a new closure each time",
                  "pass the values that it captures");
  }
  sub_keys_.push_back(key);
  kernel_.subs.emplace_back();
  const Restore owner(builder_.owner, place);
  Sub sub{callee.sub && !callee.sub->name.empty() ? callee.sub->name : "closure", span};
  const auto parameter = [&](const char* name) {
    return make(span,
                Read{sub.parameters.emplace_back(builder_.declare(name, Builder::Mutability::ReadOnly))});
  };
  Values leading;
  for (std::size_t position = 0; position < key.arguments.size(); ++position) {
    const std::optional<std::size_t> closure = key.arguments[position];
    Values carriers(closure ? 0 : key.passing[position].size());
    for (ExprPtr& carrier : carriers) carrier = parameter("$argument");
    leading.push_back(closure ? make(span, Closure{*closure})
                              : key.passing[position].unpack(builder_, carriers));
  }

  const ExprPtr rest = key.has_rest ? containers_.standing_for_aliases(parameter("@_")) : nullptr;
  const auto build = [&] {
    Result result{key.context, callee.span(),
                  key.context == Context::List ? containers_.new_array(Pieces{}, span) : nullptr};
    Block body = enter(callee, leading, rest, span, result, false);
    for (const Piece& piece : results_.collect(result, std::move(body), span)) {
      builder_.emit(span, Assign{sub.results.emplace_back(builder_.temporary()), piece.parts[0]});
    }
  };
  sub.body = builder_.capture([&] { exceptions_.handing_on_errors(key.is_caught, span, build); });
  kernel_.subs[place] = std::move(sub);
  return place;
}

}  // namespace percuda::core
