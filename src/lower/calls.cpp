#include "src/lower/calls.hpp"

#include <fmt/core.h>

#include "src/lower/library.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {

void require_count(const std::string& name, Span span, std::size_t given, std::size_t least,
                   std::size_t most) {
  if (given >= least && given <= most) return;
  fail(Code::Argument, span,
       fmt::format("Too {} arguments for subroutine '{}' (got {}; expected {})",
                   given < least ? "few" : "many", name, given, given < least ? least : most));
}

CallLowering::CallLowering(Lowering& all)
    : offer_(all.offer),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      refusals_(all.refusals),
      expressions_(all.expressions),
      containers_(all.containers),
      list_assignments_(all.list_assignments),
      lists_(all.lists),
      piece_lists_(all.piece_lists),
      array_functions_(all.array_functions),
      list_functions_(all.list_functions),
      strings_(all.strings),
      host_calls_(all.host_calls),
      patterns_(all.patterns),
      messages_(all.messages),
      random_draws_(all.random_draws),
      blocks_(all.blocks),
      subs_(all.subs),
      objects_(all.objects),
      overloads_(all.overloads),
      exceptions_(all.exceptions) {}

// In scalar context, the last value is the one that counts.
Pieces CallLowering::call(const ast::Call& call, Span span, Context context) {
  if (call.method()) return objects_.method_call(call, span, context);
  const std::string name = call.name.starts_with("CORE::") ? call.name.substr(6) : call.name;
  if (is_library_name(name)) return library_function(name, call, span, context);
  if (!call.ampersand) {
    if (auto result = core_function(name, call, span, context)) return *result;
    if (const auto way_round = way_round_function(name)) not_supported(span, "`" + name + "`", *way_round);
  }
  if (const ExprPtr inner = frames_.lexical("&" + name)) {
    if (!inner->as<Closure>()) return library_function("builtin::" + name, call, span, context);
    return subs_.call_sub(subs_.callee_of(inner->as<Closure>()->number), call, span, context);
  }

  const Meaning meaning = variables_.look_up("&" + name, span);
  if (const auto* named = std::get_if<NamedSub>(&meaning)) {
    return subs_.call_sub({named->sub, named->surroundings}, call, span, context);
  }
  if (const auto* imported = std::get_if<HostLibraryFunction>(&meaning)) {
    return library_function(imported->name, call, span, context);
  }
  if (const auto* constant = std::get_if<const Definition*>(&meaning)) {
    require_count(name, span, call.arguments.size(), 0, 0);
    Values held = variables_.define(**constant, "&" + name);
    if (context == Context::Scalar && held.size() > 1) return as_pieces({make_integer(span, held.size())});
    for (ExprPtr& value : held) value = make(span, value->node);
    return as_pieces(held);
  }
  const std::optional<std::string> tag = tag_that_exports(name);
  const std::optional<std::string> module = tag ? "PerCUDA" : module_that_exports(name);
  fail(Code::UnknownName, span,
       fmt::format("Undefined subroutine &{}: it is not declared or imported here", name),
       module ? fmt::format("import it: use {} qw({});", *module, tag.value_or(name))
              : "define it in this file");
}

std::optional<Pieces> CallLowering::core_function(const std::string& name, const ast::Call& call, Span span,
                                                  Context context) {
  if (const ExprPtr value = scalar_function(name, call, span)) return as_pieces({value});
  if (auto result = strings_.string_function(name, call, span, context)) return result;
  if (auto result = host_calls_.function(name, call, span, context)) return result;
  if (auto result = patterns_.function(name, call, span, context)) return result;
  if (auto result = array_functions_.array_function(name, call, span, context)) return result;
  return list_functions_.list_function(name, call, span, context);
}

// Null if the function is none of those of numbers.
ExprPtr CallLowering::numeric_function(const std::string& name, const ast::Call& call, Span span) {
  const Builtin* builtin = find_builtin(name);
  if (!builtin && name != "int" && name != "abs") return nullptr;
  return overloads_.unary(
      name, numeric_arguments(name, call, span, builtin ? builtin->arity : 1), span, [&](Values operands) {
        if (builtin) return exceptions_.dying_of_operands(span, CallBuiltin{builtin}, std::move(operands));
        return make(span, Apply{name == "int" ? Operator::Int : Operator::Abs}, std::move(operands));
      });
}

// Null unless the function prints or dies. Under perl, a complaint that cannot be compiled matters only if it
// is made.
ExprPtr CallLowering::message(const std::string& name, const ast::Call& call, Span span) {
  if (name == "die" || name == "Carp::croak" || name == "Carp::confess") {
    const auto build = [&] { messages_.die(call, span); };
    offer_ ? static_cast<void>(refusals_.deferring(span, build)) : build();
    return make_undef(span);
  }
  if (offer_ && (name == "Carp::carp" || name == "Carp::cluck")) {
    builder_.splice({refusal(span, "`" + name + "`", "use `warn`")});
    return make_integer(span, 1);
  }
  if (name != "print" && name != "say" && name != "printf" && name != "warn") return nullptr;
  messages_.print(name, call, span);
  return make_integer(span, 1);
}

// Null if the function is none of those that give one value in any context.
ExprPtr CallLowering::scalar_function(const std::string& name, const ast::Call& call, Span span) {
  if (ExprPtr number = numeric_function(name, call, span)) return number;
  if (ExprPtr answer = objects_.function(name, call, span)) return answer;
  if (name == "defined") return make(span, Apply{Operator::Defined}, numeric_arguments(name, call, span, 1));
  if (name == "rand" || name == "srand") return random_draws_.random(call, span, name == "srand");
  if (name == "wantarray") return wantarray(span);
  if (name == "__SUB__" && frames_.top().callee) return subs_.closure(*frames_.top().callee, span);
  if (name == "scalar") {
    return expressions_.scalar(
        {call.arguments.empty() ? span : call.arguments[0]->span, ast::List{call.arguments}});
  }
  const bool is_of_slice = call.arguments.size() == 1 && call.arguments[0]->as<ast::HashSlice>();
  if (name == "exists" || (name == "delete" && !is_of_slice)) return on_part(name, call, span);
  if (name == "undef") {
    for (const ast::ExprPtr& target : call.arguments) {
      Pieces places;
      list_assignments_.add_targets(*target, places);
      list_assignments_.assign_list(places, {}, span);
    }
    return make_undef(span);
  }
  return message(name, call, span);
}

// `exists` or `delete`.
ExprPtr CallLowering::on_part(const std::string& name, const ast::Call& call, Span span) {
  const ExprPtr part = numeric_arguments(name, call, span, 1).front();
  if (name == "exists" && part->is_part()) return make(span, Form::Exists, {part});
  if (!part->is(Form::Entry) || takes_list(*call.arguments[0])) {
    not_supported(span, "this use of `" + name + "`", "use `defined`, or assign undef");
  }
  const ExprPtr hash = builder_.hold_array(part->operands[0]);
  return containers_.take_entry(hash, part->operands[1], span);
}

Pieces CallLowering::library_function(const std::string& name, const ast::Call& call, Span span,
                                      Context context) {
  if (const auto own = block_function_named(name))
    return as_pieces({blocks_.block_function(*own, call, span)});
  if (auto result = core_function(name, call, span, context)) return *result;
  if (host_calls_.are_taken() && !call.block && !is_library_function(name))
    return host_calls_.call(name, lists_.pieces_of(call.arguments), Answers::Anything, span, context);
  const NamedSub named = library_sub(name, span);
  return subs_.call_sub({named.sub, named.surroundings}, call, span, context);
}

// Calls one of the subs in library.pl that stand for parts of perl itself.
Pieces CallLowering::own_library_function(const std::string& name, const Values& arguments, Span span,
                                          Context context) {
  const NamedSub named = library_sub("PerCUDA::" + name, span);
  return subs_.run({named.sub, named.surroundings}, as_pieces(arguments), span, context);
}

// Perl's own functions take each argument in scalar context; those of modules take a list.
Values CallLowering::numeric_arguments(const std::string& name, const ast::Call& call, Span span,
                                       std::size_t count) {
  const bool is_core = !is_library_name(name);
  if (is_core && count == 1 && call.arguments.empty()) return {variables_.variable("$_", span)};
  if (is_core) {
    require_count(call.name, span, call.arguments.size(), count, count);
    return expressions_.scalars(call.arguments);
  }
  Pieces pieces = lists_.pieces_of(call.arguments);
  if (const std::optional<Values> values = piece_lists_.counted(pieces)) {
    require_count(call.name, span, values->size(), count, count);
    return *values;
  }
  piece_lists_.keep_values(pieces);
  const Die usage{{fmt::format("Usage: {} takes {} values, not ", name, count), ""},
                  {piece_lists_.count_of(pieces, span)},
                  Code::Died};
  builder_.branch(operation(Operator::NotEqual, usage.values[0], make_integer(span, count)), {{span, usage}});
  return piece_lists_.take_leading(pieces, count, false, span);
}

ExprPtr CallLowering::wantarray(Span span) {
  ++contexts_asked_;
  switch (frames_.top().result.context) {
    case Context::Void: return make_undef(span);
    case Context::Scalar: return make_false(span);
    case Context::Callers:
      kernel_.tells_void = true;
      return make(span, Form::Choice,
                  {make(span, Form::WantsValue), make(span, Form::WantsList), make_undef(span)});
    default: return make_integer(span, 1);
  }
}

}  // namespace percuda::core
