// Lowering closures that are values: those that go into arrays and hashes, or into a variable that may hold
// another. Each is a record, and a call through one is a call of a dispatcher, which has an arm for each.

#include <fmt/core.h>
#include <algorithm>
#include <ranges>

#include "src/core/records.hpp"
#include "src/lower/lowerer.hpp"
#include "src/lower/shapes.hpp"

namespace percuda::core {
namespace {

// No two subs share one, so that what they capture keeps its own types.
std::string key_of_capture(std::size_t closure, std::size_t place) {
  return fmt::format("{}{}.{}", closure_key, closure, place);
}

}  // namespace

ExprPtr Lowerer::as_value(const ExprPtr& closure) {
  if (!hindsight_.has(Need::ClosureValues) || frame().surroundings.in_library) return closure;
  const Span span = closure->span;
  builder_.literal(span, "CODE");  // What `ref` gives.
  const Callee& callee = closures_[closure->as<Closure>()->number];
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
  if (!known->only_one) known->only_one = declare_for_call({}, record);
  return make(span, Read{*known->only_one});
}

Pieces Lowerer::call_value(const ExprPtr& code, const Pieces& arguments, Span span, Context context) {
  if (context == Context::PaddedList) context = Context::List;
  auto dispatcher = std::ranges::find_if(dispatchers_, [&](const Dispatcher& one) {
    return one.context == context && one.is_caught == is_caught_;
  });
  if (dispatcher == dispatchers_.end()) {
    dispatcher = dispatchers_.insert(dispatcher, {context, is_caught_, kernel_.subs.size(), span});
    sub_keys_.emplace_back();
    kernel_.subs.push_back({"closure", span});
  }
  builder_.branch(builder_.is_record(code, closure_key), {},
                  {{span, Die{{"Not a CODE reference"}, {}, Code::Type}}});
  Call call{dispatcher->sub, {code, copies_of(arguments, span)}};
  call.originals = builder_.originals_of(call.arguments.back(), true);
  return emit_call(std::move(call), span, context);
}

// An arm may make closures, and call through them, so this goes on until nothing is new.
void Lowerer::finish_dispatchers() {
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

void Lowerer::add_arm(Dispatcher& dispatcher) {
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

  frames_.push_back({.is_inlined = false});
  const auto build = [&] {
    Callee callee{.sub = closure.sub, .surroundings = closure.surroundings, .is_inner = closure.is_inner};
    std::size_t place = 0;
    for (const Capture& capture : closure.captures) {
      Values carriers(capture.passing.size());
      for (ExprPtr& carrier : carriers)
        carrier = builder_.copy(builder_.entry(code, key_of_capture(number, place++)));
      callee.captured.emplace_back(capture.name, capture.passing.unpack(builder_, carriers));
    }
    const std::size_t own_number = this->closure(callee, span)->as<Closure>()->number;
    const Pieces arguments = fresh(standing_for_aliases(make(span, Read{sub.parameters[1]})));
    const Pieces values = run(closures_[own_number], arguments, span, dispatcher.context);
    if (dispatcher.context == Context::Void) return;
    const bool is_list = dispatcher.context == Context::List;
    builder_.emit(span, Assign{sub.results[0], is_list ? new_array(values, span) : last_of(values, span)});
  };
  Block arm = builder_.capture([&] { handing_on_errors(dispatcher.is_caught, span, build); });
  frames_.pop_back();

  // The first arm is what is left when no test holds.
  const ExprPtr is_it =
      operation(Operator::Equal, builder_.entry(code, closure_key), make_integer(span, number));
  sub.body = number == 0 ? std::move(arm) : Block{{span, If{is_it, std::move(arm), std::move(sub.body)}}};
  kernel_.subs[dispatcher.sub] = std::move(sub);
}

}  // namespace percuda::core
