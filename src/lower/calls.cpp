// Lowering calls: perl's own functions, those of modules, and helpers, which are inlined.

#include <fmt/core.h>

#include <algorithm>

#include "src/lower/library.hpp"
#include "src/lower/lowerer.hpp"
#include "src/prelude/fault.hpp"

namespace percuda::core {
namespace {

constexpr std::size_t deepest_call = 64;

void require_count(const std::string& name, Span span, std::size_t given, std::size_t least,
                   std::size_t most) {
  if (given >= least && given <= most) return;
  fail(Code::Argument, span,
       fmt::format("Too {} arguments for subroutine '{}' (got {}; expected {})",
                   given < least ? "few" : "many", name, given, given < least ? least : most));
}

}  // namespace

// In scalar context, the last value is the one that counts.
Values Lowerer::call(const ast::Call& call, Span span, Context context) {
  const std::string name = call.name.starts_with("CORE::") ? call.name.substr(6) : call.name;
  if (is_library_name(name)) return library_function(name, call, span, context);
  if (!call.ampersand) {
    if (auto result = core_function(name, call, span, context)) return *result;
    if (const auto way_round = way_round_function(name)) not_supported(span, "`" + name + "`", *way_round);
  }

  const Meaning meaning = look_up("&" + name, span);
  if (const auto* callee = std::get_if<NamedSub>(&meaning)) return inline_sub(*callee, call, span, context);
  if (const auto* imported = std::get_if<HostLibraryFunction>(&meaning)) {
    return library_function(imported->name, call, span, context);
  }
  if (const auto* constant = std::get_if<const Definition*>(&meaning)) {
    require_count(name, span, call.arguments.size(), 0, 0);
    Values held = define(**constant, "&" + name);
    if (context == Context::Scalar && held.size() > 1) return {make_integer(span, held.size())};
    for (ExprPtr& value : held) value = make(span, value->node);
    return held;
  }
  const std::optional<std::string> module = module_that_exports(name);
  fail(Code::UnknownName, span,
       fmt::format("Undefined subroutine &{}: it is not declared or imported here", name),
       module ? fmt::format("import it: use {} qw({});", *module, name) : "define it in this file");
}

std::optional<Values> Lowerer::core_function(const std::string& name, const ast::Call& call, Span span,
                                             Context context) {
  if (const Builtin* builtin = find_builtin(name)) {
    return Values{make(span, CallBuiltin{builtin}, numeric_arguments(name, call, span, builtin->arity))};
  }
  if (name == "int") return Values{make(span, Apply{Operator::Int}, numeric_arguments(name, call, span, 1))};
  if (name == "abs") return Values{make(span, Apply{Operator::Abs}, numeric_arguments(name, call, span, 1))};
  if (name == "defined") {
    return Values{make(span, Apply{Operator::Defined}, numeric_arguments(name, call, span, 1))};
  }
  if (name == "scalar") {
    return Values{
        scalar({call.arguments.empty() ? span : call.arguments[0]->span, ast::List{call.arguments}})};
  }
  if (name == "shift") return Values{shift(call, span)};
  if (name == "undef") {
    for (const ast::ExprPtr& target : call.arguments) assign(scalar(*target), make_undef(span), span);
    return Values{make_undef(span)};
  }
  if (name == "die" || name == "Carp::croak" || name == "Carp::confess") {
    die(call, span);
    return Values{make_undef(span)};
  }
  return list_function(name, call, span, context);
}

Values Lowerer::library_function(const std::string& name, const ast::Call& call, Span span, Context context) {
  if (auto result = core_function(name, call, span, context)) return *result;
  const Meaning meaning = library_names().look_up(0, "&" + name, span);
  if (const auto* callee = std::get_if<NamedSub>(&meaning)) return inline_sub(*callee, call, span, context);
  not_supported(span, "`" + name + "`", "write it as a helper sub in this file");
}

// Perl's own functions take each argument in scalar context; those of modules take a list.
Values Lowerer::numeric_arguments(const std::string& name, const ast::Call& call, Span span,
                                  std::size_t count) {
  const bool is_core = !is_library_name(name);
  if (is_core && count == 1 && call.arguments.empty()) return {variable("$_", span)};
  Values arguments = is_core ? scalars(call.arguments) : list(call.arguments);
  require_count(call.name, span, arguments.size(), count, count);
  return arguments;
}

ExprPtr Lowerer::shift(const ast::Call& call, Span span) {
  if (!call.arguments.empty() && !is_argument_array(*call.arguments[0])) {
    not_supported(span, "`shift` of an array other than @_", "keep an index into the array");
  }
  if (frame().branch_depth > 0) {
    not_supported(span, "`shift` inside a branch or a loop", "take the arguments first");
  }
  if (frame().arguments.empty()) {
    if (frames_.size() == 1) not_supported(span, "a parameter without a name", "write `my $name = shift;`");
    return make_undef(span);
  }
  ExprPtr first = frame().arguments.front();
  frame().arguments.pop_front();
  return first;
}

void Lowerer::die(const ast::Call& call, Span span) {
  Die message{{""}};
  for (const ast::ExprPtr& part : call.arguments) add_to_message(*part, message);
  if (message.values.size() > pc::most_fault_values) {
    not_supported(span, fmt::format("a message with over {} values", pc::most_fault_values),
                  "leave some out");
  }
  if (message.values.empty() && message.text[0].empty()) message.text[0] = "Died";
  if (message.text.back().ends_with('\n')) message.text.back().pop_back();
  builder_.emit(span, std::move(message));
}

void Lowerer::add_to_message(const ast::Expr& part, Die& message) {
  const auto* joined = part.as<ast::Binary>();
  if (const auto* literal = part.as<ast::StringLiteral>()) {
    for (const auto& piece : literal->parts) {
      if (const auto* text = std::get_if<std::string>(&piece)) {
        message.text.back() += *text;
      } else if (const ast::Expr& inner = *std::get<ast::ExprPtr>(piece); is_array(inner)) {
        not_supported(at(inner.span), "a whole array in a message", "name the elements");
      } else {
        add_to_message(inner, message);
      }
    }
  } else if (joined && joined->op == ast::BinaryOp::Concatenate) {
    add_to_message(*joined->left, message);
    add_to_message(*joined->right, message);
  } else if (const auto* comma = part.as<ast::List>(); comma && comma->items.size() == 1) {
    add_to_message(*comma->items[0], message);
  } else {
    ExprPtr value;
    builder_.after(message.values, [&] { value = scalar(part); });
    message.values.push_back(value);
    message.text.emplace_back();
  }
}

Values Lowerer::inline_sub(const NamedSub& callee, const ast::Call& call, Span span, Context context) {
  const ast::Sub& sub = *callee.sub;
  if (sub.unparsed) throw Error(*sub.unparsed);
  if (std::any_of(frames_.begin(), frames_.end(), [&](const Frame& caller) { return caller.sub == &sub; })) {
    not_supported(span, "recursion in a grid kernel", "write it as a loop");
  }
  if (frames_.size() > deepest_call) {
    not_supported(span, fmt::format("calls over {} deep", deepest_call), "merge some helpers");
  }
  if (call.assumed_constant && sub.prototype != "" && !callee.surroundings.in_library) {
    not_supported(span, "a call without parentheses before a sign", fmt::format("write {}(...)", call.name));
  }
  if (call.block) not_supported(span, "passing a block to a helper", "write the loop in place");

  const Values arguments = sub_arguments(sub, call);
  frames_.push_back({.sub = &sub,
                     .surroundings = callee.surroundings,
                     .library_call = callee.surroundings.in_library ? std::optional(span) : std::nullopt,
                     .arguments = {arguments.begin(), arguments.end()},
                     .exit = builder_.label(),
                     .result = {context}});
  if (sub.signature) bind_signature(*sub.signature, span);
  Block body = builder_.capture([&] { block(sub.body, &frame().result); });
  Values results = collect(frame().result, builder_.capture([&] {
    builder_.emit(span, Region{frame().exit, std::move(body)});
  }),
                           span);
  // A constant sub's value stays in plain sight, so that it folds as perl folds it.
  for (ExprPtr& value : results) value = builder_.constant_held_by(value);
  frames_.pop_back();
  return results;
}

// Settled aliases of the arguments. A `$` in a prototype takes its argument in scalar context.
Values Lowerer::sub_arguments(const ast::Sub& sub, const ast::Call& call) {
  std::string prototype = call.ampersand ? "" : sub.prototype.value_or("");
  std::erase_if(prototype, [](char letter) { return letter == ';' || letter == ' '; });
  const std::size_t scalar_count = std::min(prototype.find_first_not_of('$'), prototype.size());
  if (scalar_count < prototype.size() && prototype[scalar_count] != '@') {
    not_supported(at(sub.name_span), "the prototype (" + prototype + ")",
                  "use only `$` and `@` in it, or a signature");
  }
  const Expressions given = call.arguments;
  const std::size_t split = std::min(scalar_count, given.size());
  Values arguments = scalars(given.first(split));
  Values rest;
  builder_.after(arguments, [&] { rest = list(given.subspan(split)); });
  arguments.insert(arguments.end(), rest.begin(), rest.end());
  for (ExprPtr& argument : arguments) argument = builder_.settle(argument);
  return arguments;
}

void Lowerer::bind_signature(const std::vector<ast::Parameter>& signature, Span call) {
  const std::deque<ExprPtr>& arguments = frame().arguments;
  const auto is_scalar = [](const ast::Parameter& parameter) { return parameter.name.starts_with('$'); };
  const std::size_t least = std::count_if(
      signature.begin(), signature.end(),
      [&](const ast::Parameter& parameter) { return is_scalar(parameter) && !parameter.default_value; });
  const bool is_slurpy = !signature.empty() && !is_scalar(signature.back());
  require_count(frame().sub->name, call, arguments.size(), least, is_slurpy ? SIZE_MAX : signature.size());

  auto next = arguments.begin();
  for (const ast::Parameter& parameter : signature) {
    const Span span = at(parameter.span);
    if (parameter.name.starts_with('%')) not_supported(span, "a hash", "use an array");
    declare(parameter.name,
            !is_scalar(parameter)     ? make(span, NewArray{}, Values(next, arguments.end()))
            : next != arguments.end() ? *next++
                                      : scalar(*parameter.default_value),
            span);
  }
}

}  // namespace percuda::core
