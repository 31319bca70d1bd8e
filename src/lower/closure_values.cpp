#include "src/lower/closure_values.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <ranges>

#include "src/core/records.hpp"
#include "src/lower/lowering.hpp"
#include "src/lower/shapes.hpp"

namespace percuda::core {
namespace {

// No two subs share one, so that what they capture keeps its own types.
std::string key_of_capture(std::size_t closure, std::size_t place) {
  return fmt::format("{}{}.{}", closure_key, closure, place);
}

}  // namespace

ClosureValues::ClosureValues(Lowering& all)
    : offer_(all.offer),
      names_(all.names),
      hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      containers_(all.containers),
      results_(all.results),
      piece_lists_(all.piece_lists),
      calls_(all.calls),
      subs_(all.subs),
      exceptions_(all.exceptions) {}

ExprPtr ClosureValues::as_value(const ExprPtr& closure) {
  if (!hindsight_.has(Need::ClosureValues) || frames_.top().surroundings.in_library) return closure;
  if (!hindsight_.has(Need::OwnClosures)) hindsight_.learn(Need::OwnClosures);
  const Span span = closure->span;
  builder_.literal(span, "CODE");  // What `ref` gives.
  const Callee& callee = subs_.callee_of(closure->as<Closure>()->number);
  ClosureValue made{callee.sub, callee.surroundings, callee.is_inner};
  Values captured;
  for (const auto& bound : callee.captured | std::views::reverse) {
    const std::string& name = bound.first;
    ExprPtr meaning = bound.second;
    if (std::ranges::count(made.captures, name, &Capture::name) > 0 || !mentions(*callee.sub, name)) continue;
    if (name.starts_with('$') && may_be_alias(*meaning) && !meaning->as<Read>() &&
        !builder_.ask_for_aliases())
      meaning = builder_.stand_in(meaning);
    const auto* read = meaning->as<Read>();
    const Passing passing = name.starts_with('$') ? Passing::of_alias(builder_, *meaning) : Passing{};
    const bool is_fixed = read || meaning->as<Constant>() || meaning->as<Literal>();
    if (name.starts_with('&') || (passing.is_copy() && !is_fixed)) {
      not_supported(span, "a closure over " + name + " as a value", "pass that to it as an argument");
    }
    const Values carriers = passing.pack(builder_, meaning);
    captured.insert(captured.end(), carriers.begin(), carriers.end());
    made.captures.push_back({name, passing});
  }

  auto known = std::ranges::find_if(closure_values_, [&](const ClosureValue& other) {
    return other.sub == made.sub && other.captures == made.captures;
  });
  if (known == closure_values_.end()) known = closure_values_.insert(known, made);
  const std::size_t number = known - closure_values_.begin();
  Values fields{builder_.key(span, closure_key), make_integer(span, number)};
  for (std::size_t place = 0; place < captured.size(); ++place)
    fields.insert(fields.end(), {builder_.key(span, key_of_capture(number, place)), captured[place]});
  const ExprPtr record = make(span, NewArray{.is_hash = true}, fields);
  if (!made.captures.empty()) return builder_.copy(record);

  // Perl makes a sub that captures nothing only once.
  if (!known->only_one) known->only_one = variables_.declare_for_call({}, record);
  return make(span, Read{*known->only_one});
}

Pieces ClosureValues::call_value(const ExprPtr& code, Pieces arguments, Span span, Context context) {
  if (!offer_) return call_own_closure(code, arguments, span, context);
  kernel_.calls_code = true;
  builder_.literal(span, "CODE");  // What `ref` gives.
  piece_lists_.settle(arguments);
  std::vector<Arm> arms;
  for (std::size_t number = 0; number < offer_->callbacks; ++number) {
    const ExprPtr is_it = builder_.is_record(code, key_of_callback(number));
    const Meaning meaning = names_.look_up(0, callback_name(number), span);
    if (const auto* function = std::get_if<HostLibraryFunction>(&meaning))
      arms.push_back(
          {is_it, [&, name = function->name] { return call_function(name, arguments, span, context); }});
    if (const auto* named = std::get_if<NamedSub>(&meaning); named && can_take(*named->sub, arguments))
      arms.push_back({is_it, [&, sub = *named] { return subs_.run_in_arm(sub, arguments, span, context); }});
  }
  // No value passes this test, but the host looks for its subs only in data that the kernel uses.
  builder_.branch(builder_.is_record(code, key_of_callback(offer_->callbacks)),
                  {refusal(span, "a sub that the kernel was not compiled for", "")});
  if (hindsight_.has(Need::OwnClosures))
    arms.push_back({nullptr, [&] { return call_own_closure(code, arguments, span, context); }});
  const Die unknown{{"Not a CODE reference, or not one that takes these arguments"}, {}, Code::Type};
  return results_.first_of(arms, {span, unknown}, context, span);
}

// Functions take their arguments as they are written, so this writes `name(@_)`.
Pieces ClosureValues::call_function(const std::string& name, const Pieces& arguments, Span span,
                                    Context context) {
  const std::string array = "@arguments";
  frames_.bind(array, containers_.new_array(arguments, span));
  const auto items = std::make_shared<const ast::Expr>(ast::Expr{span, ast::Variable{array}});
  return calls_.library_function(name, function_calls_.emplace_back(ast::Call{name, {items}}), span, context);
}

// As against only in variables, whose calls are inlined.
bool ClosureValues::uses_closure_as_value(const Block& body) const {
  bool found = false;
  const auto is_closure = [&](const ExprPtr& value) { return builder_.closure_in(*value).has_value(); };
  const auto look_into = [&](const Stmt& stmt) {
    for_each_node(stmt, [&](const Expr& expr) { found |= std::ranges::any_of(expr.operands, is_closure); });
  };
  for_each_stmt(body, look_into);
  for (const Sub& sub : kernel_.subs) {
    for_each_stmt(sub.body, look_into);
    for (const VariableId result : sub.results) found |= is_closure(make(sub.span, Read{result}));
  }
  return found;
}

Pieces ClosureValues::call_own_closure(const ExprPtr& code, const Pieces& arguments, Span span,
                                       Context context) {
  if (context == Context::PaddedList) context = Context::List;
  auto dispatcher = std::ranges::find_if(dispatchers_, [&](const Dispatcher& one) {
    return one.context == context && one.is_caught == exceptions_.is_caught();
  });
  if (dispatcher == dispatchers_.end()) {
    dispatcher =
        dispatchers_.insert(dispatcher, {context, exceptions_.is_caught(), kernel_.subs.size(), span});
    subs_.add_dispatcher(span);
  }
  builder_.branch(builder_.is_record(code, closure_key), {},
                  {{span, Die{{"Not a CODE reference"}, {}, Code::Type}}});
  Call call{dispatcher->sub, {code, containers_.copies_of(arguments, span)}};
  call.originals = builder_.originals_of(call.arguments.back(), true);
  return subs_.emit_call(std::move(call), span, context);
}

// An arm may make closures, and call through them, so this goes on until nothing is new.
void ClosureValues::finish_dispatchers(const Block& body) {
  if (kernel_.calls_code && !hindsight_.has(Need::ClosureValues) && uses_closure_as_value(body))
    hindsight_.learn(Need::ClosureValues);
  const auto lacks_arms = [&](const Dispatcher& one) { return one.arms < closure_values_.size(); };
  for (auto next = std::ranges::find_if(dispatchers_, lacks_arms); next != dispatchers_.end();
       next = std::ranges::find_if(dispatchers_, lacks_arms)) {
    add_arm(*next);
  }
  if (closure_values_.empty() && !dispatchers_.empty()) {
    not_supported(dispatchers_.front().first_call,
                  "a call through a code reference that the kernel did not make",
                  "call a named sub of the same file");
  }
}

void ClosureValues::add_arm(Dispatcher& dispatcher) {
  const std::size_t number = dispatcher.arms++;
  const ClosureValue closure = closure_values_[number];
  const Span span = dispatcher.first_call;
  const Restore owner(builder_.owner, dispatcher.sub);
  Sub sub = kernel_.subs[dispatcher.sub];
  if (number == 0) {
    sub.parameters = {builder_.temporary(), builder_.declare("@_", Builder::Mutability::ReadOnly)};
    if (dispatcher.context != Context::Void) sub.results = {builder_.temporary()};
  }
  const ExprPtr code = make(span, Read{sub.parameters[0]});

  frames_.push({.is_inlined = false});
  const auto build = [&] {
    Callee callee{.sub = closure.sub, .surroundings = closure.surroundings, .is_inner = closure.is_inner};
    std::size_t place = 0;
    for (const Capture& capture : closure.captures) {
      Values carriers(capture.passing.size());
      for (ExprPtr& carrier : carriers)
        carrier = builder_.copy(builder_.entry(code, key_of_capture(number, place++)));
      callee.captured.emplace_back(capture.name, capture.passing.unpack(builder_, carriers));
    }
    const std::size_t own_number = subs_.closure(callee, span)->as<Closure>()->number;
    const Pieces arguments = fresh(containers_.standing_for_aliases(make(span, Read{sub.parameters[1]})));
    const Pieces values = subs_.run(subs_.callee_of(own_number), arguments, span, dispatcher.context);
    if (dispatcher.context == Context::Void) return;
    const bool is_list = dispatcher.context == Context::List;
    builder_.emit(span, Assign{sub.results[0], is_list ? containers_.new_array(values, span)
                                                       : expressions_.last_of(values, span)});
  };
  Block arm = builder_.capture([&] { exceptions_.handing_on_errors(dispatcher.is_caught, span, build); });
  frames_.pop();

  // The first arm is what is left when no test holds.
  const ExprPtr is_it =
      operation(Operator::Equal, builder_.entry(code, closure_key), make_integer(span, number));
  sub.body = number == 0 ? std::move(arm) : Block{{span, If{is_it, std::move(arm), std::move(sub.body)}}};
  kernel_.subs[dispatcher.sub] = std::move(sub);
}

}  // namespace percuda::core
