#include "src/lower/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "src/core/alias_guards.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

bool is_scalar_parameter(const ast::Parameter& parameter) { return parameter.name.starts_with('$'); }

bool is_taken_by_reference(const ast::Expr& given, std::string_view prototype) {
  return prototype.starts_with("\\@") || prototype.starts_with("\\%") ||
         (prototype.starts_with('+') && (is_array(given) || is_hash(given)));
}

}  // namespace

ArgumentLowering::ArgumentLowering(Lowering& all)
    : hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      results_(all.results),
      expressions_(all.expressions),
      containers_(all.containers),
      list_assignments_(all.list_assignments),
      lists_(all.lists),
      missing_(all.missing),
      piece_lists_(all.piece_lists),
      subs_(all.subs) {}

// The arguments as the prototype has them taken.
Pieces ArgumentLowering::sub_arguments(const ast::Sub& sub, const ast::Call& call) {
  if (call.shares_arguments) return fresh(argument_array(frames_.shown(call.arguments[0]->span)));
  const bool is_named_comparison =
      frames_.top().callee && frames_.top().callee->compares && call.ampersand && call.arguments.empty();
  if (is_named_comparison && sub.prototype == "$$") return argument_pieces();

  std::string prototype = call.ampersand ? "" : sub.prototype.value_or("");
  std::erase_if(prototype, [](char letter) { return letter == ';' || letter == ' '; });
  std::string_view wanted = prototype;
  Pieces arguments;
  if (call.block) {
    arguments = as_pieces({subs_.closure_over_here(nullptr, &*call.block, frames_.shown(call.block->span))});
    wanted.remove_prefix(wanted.starts_with('&') ? 1 : 0);
  }
  for (const ast::ExprPtr& given : call.arguments) {
    missing_.mark_created({&given, 1}, Creates::Slices);
    const bool takes_reference = is_taken_by_reference(*given, wanted);
    if (wanted.empty() || wanted.starts_with('@') || wanted.starts_with('%')) {
      lists_.add_pieces(*given, arguments);
      continue;
    }
    if (!takes_reference && std::string_view("$_&+").find(wanted.front()) == std::string_view::npos) {
      not_supported(frames_.shown(sub.name_span), "the prototype (" + prototype + ")", "use a signature");
    }
    ExprPtr value;
    Block effects = builder_.capture([&] {
      value = takes_reference ? containers_.container(*given, IfUndef::Make) : expressions_.scalar(*given);
    });
    if (!effects.empty()) piece_lists_.settle(arguments);
    builder_.splice(std::move(effects));
    arguments.push_back({Piece::Kind::Value, {value}});
    wanted.remove_prefix(wanted.starts_with('\\') ? 2 : 1);
  }
  if (wanted.starts_with('_'))
    arguments.push_back({Piece::Kind::Value, {variables_.variable("$_", frames_.shown(sub.name_span))}});
  return arguments;
}

void ArgumentLowering::require_argument_count(std::size_t least, std::size_t most, Span call) {
  const std::string& own_name = frames_.top().callee->sub->name;
  const std::string name = own_name.empty() ? "__ANON__" : own_name;
  if (!frames_.top().rest) return require_count(name, call, frames_.top().arguments.size(), least, most);
  const ExprPtr count = argument_count(call);
  const auto refuse = [&](Operator beyond, std::size_t limit, std::string_view word) {
    const Die message{{fmt::format("Too {} arguments for subroutine '{}' (got ", word, name),
                       fmt::format("; expected {})", limit)},
                      {count},
                      Code::Died};
    builder_.branch(operation(beyond, count, make_integer(call, limit)), {{call, message}});
  };
  refuse(Operator::Less, least, "few");
  if (most != SIZE_MAX) refuse(Operator::Greater, most, "many");
}

void ArgumentLowering::bind_signature(const std::vector<ast::Parameter>& signature, Span call) {
  const std::size_t scalars = std::ranges::count_if(signature, is_scalar_parameter);
  const std::size_t least = std::ranges::count_if(signature, [](const ast::Parameter& parameter) {
    return is_scalar_parameter(parameter) && !parameter.default_value;
  });
  const bool is_slurpy = scalars < signature.size();
  require_argument_count(least, is_slurpy ? SIZE_MAX : scalars, call);

  const ExprPtr count = builder_.copy(argument_count(call));
  Pieces given = argument_pieces();
  const Values values = piece_lists_.take_leading(given, scalars, is_slurpy, call);
  for (std::size_t position = 0; position < scalars; ++position) {
    const ast::Parameter& parameter = signature[position];
    const Span span = frames_.shown(parameter.span);
    const ExprPtr is_given = operation(Operator::Less, make_integer(span, position), count);
    const std::optional<Number> known = constant_number(*is_given);
    if (!parameter.default_value || (known && known->is_true())) {
      frames_.declare(parameter.name, values[position], span);
    } else if (known) {
      frames_.declare(parameter.name, expressions_.scalar(*parameter.default_value), span);
    } else {
      const auto arm = [&](bool truth, Result& result) {
        return truth ? results_.deliver(as_pieces({values[position]}), span, result)
                     : results_.deliver(*parameter.default_value, &result);
      };
      frames_.declare(
          parameter.name,
          expressions_.last_of(results_.chosen_list(is_given, arm, parameter.span, Context::Scalar), span),
          span);
    }
  }
  if (is_slurpy)
    list_assignments_.declare_whole(signature.back().name, std::move(given),
                                    frames_.shown(signature.back().span));
}

bool ArgumentLowering::may_lack_arguments() {
  return frames_.depth() == 1 && kernel_.is_plain() && !frames_.top().arguments.empty();
}

Pieces ArgumentLowering::argument_pieces() {
  Pieces pieces = as_pieces({frames_.top().arguments.begin(), frames_.top().arguments.end()});
  if (frames_.top().rest) extend(pieces, elements_of(frames_.top().rest));
  return pieces;
}

ExprPtr ArgumentLowering::argument_array(Span span) {
  if (frames_.top().arguments.empty() && frames_.top().rest) return make(span, frames_.top().rest->node);
  if (!kernel_.is_plain() || !frames_.top().statement.source)
    not_supported(span, "this use of @_", "give the arguments names");
  hindsight_.learn(Need::ArgumentList, frames_.top().statement);
  return containers_.copies_of(argument_pieces(), span);
}

bool ArgumentLowering::has_copies_of_callers() {
  const ExprPtr& rest = frames_.top().rest;
  return kernel_.has_aliases && rest && rest->as<Read>() && rest->as<Read>()->variable == kernel_.rest;
}

// No guard could follow the reference, so its elements must be the very scalars.
ExprPtr ArgumentLowering::reference_to_arguments(Span span) {
  builder_.ask_for_aliases();
  if (has_copies_of_callers() && frames_.top().statement.source)
    hindsight_.learn(Need::ArgumentList, frames_.top().statement);
  return argument_array(span);
}

void ArgumentLowering::gather_arguments(Span span) {
  if (frames_.top().arguments.empty() && frames_.top().rest && !has_copies_of_callers()) return;
  const ExprPtr array = containers_.copies_of({}, span);
  std::size_t position = frames_.top().shifted;
  for (const Piece& piece : argument_pieces()) {
    Block add = builder_.capture([&] {
      kernel_.has_aliases ? containers_.append_aliases(array, {piece}, span)
                          : containers_.append(array, {piece}, span);
    });
    if (may_lack_arguments() && piece.kind == Piece::Kind::Value) {
      builder_.branch(
          operation(Operator::Less, make_integer(span, position++), make(span, Form::ArgumentCount)),
          std::move(add));
    } else {
      builder_.splice(std::move(add));
    }
  }
  frames_.top().arguments.clear();
  frames_.top().rest = array;
}

ExprPtr ArgumentLowering::argument_count(Span span) {
  if (!may_lack_arguments()) return piece_lists_.count_of(argument_pieces(), span);
  const ExprPtr given = plus(make(span, Form::ArgumentCount), -Int128{frames_.top().shifted});
  return operation(Operator::Add, operation(Operator::Max, given, make_integer(span, 0)),
                   length_of(frames_.top().rest));
}

ExprPtr ArgumentLowering::argument(const ExprPtr& index, Span span) {
  const std::deque<ExprPtr>& arguments = frames_.top().arguments;
  const std::optional<Number> known = builder_.known_number(index);
  if (!known && !kernel_.is_plain())
    not_supported(span, "an element of @_ at a computed index", "pass a reference to an array");
  if (!known || (frames_.top().rest && (known->as_double() < 0 || !known->is_integer()))) {
    return make(span, Form::Element, {argument_array(span), index});
  }
  const auto count = static_cast<double>(arguments.size());
  const double position = known->as_double() + (known->as_double() < 0 ? count : 0);
  if (position >= 0 && position < count) return arguments[static_cast<std::size_t>(position)];
  if (!frames_.top().rest) return make_undef(span);
  return make(span, Form::Element, {frames_.top().rest, plus(index, -Int128{arguments.size()})});
}

// Null if it takes the real array.
ExprPtr ArgumentLowering::shift_argument(Span span) {
  std::deque<ExprPtr>& arguments = frames_.top().arguments;
  if (frames_.top().branch_depth > 0) {
    if (kernel_.is_plain()) return nullptr;
    not_supported(span, "`shift` inside a branch or a loop", "take the arguments first");
  }
  if (arguments.empty()) {
    if (frames_.top().rest) return nullptr;
    if (frames_.depth() == 1) not_supported(span, "a parameter without a name", "write `my $name = shift;`");
    return make_undef(span);
  }
  ExprPtr first = arguments.front();
  arguments.pop_front();
  ++frames_.top().shifted;
  return first;
}

// Perl's @_ would see the change.
void ArgumentLowering::refuse_changing_copied(const ExprPtr& target, Span span) {
  const Die refusal =
      alias_guard("changing what was passed in a flattened list, before the helper's last use of @_",
                  "copy the arguments first");
  for (const Frame& caller : frames_.all() | std::views::reverse) {
    if (!caller.is_inlined) break;
    if (caller.copied.empty() || !caller.callee->sub ||
        !uses_arguments_from(*caller.callee->sub, caller.statement))
      continue;
    for (const ExprPtr& original : caller.copied) {
      if (original->node != target->node) continue;
      if (target->as<Read>()) {
        builder_.emit(span, refusal);
      } else if (!builder_.is_own_array(*target->operands[0], caller.first_own)) {
        builder_.branch(builder_.test_of_change(target, original), {{span, refusal}});
      }
    }
  }
}

}  // namespace percuda::core
