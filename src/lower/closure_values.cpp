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
    : hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      expressions_(all.expressions),
      containers_(all.containers),
      subs_(all.subs),
      exceptions_(all.exceptions) {}

ExprPtr ClosureValues::as_value(const ExprPtr& closure) {
  if (!hindsight_.has(Need::ClosureValues) || frames_.top().surroundings.in_library) return closure;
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

Pieces ClosureValues::call_value(const ExprPtr& code, const Pieces& arguments, Span span, Context context) {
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
void ClosureValues::finish_dispatchers() {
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
