// Lowering calls by name: of perl's own functions, of those of modules, and of helpers.

#include <fmt/core.h>

#include "src/lower/library.hpp"
#include "src/lower/lowerer.hpp"
#include "src/prelude/drand48.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {

void require_count(const std::string& name, Span span, std::size_t given, std::size_t least,
                   std::size_t most) {
  if (given >= least && given <= most) return;
  fail(Code::Argument, span,
       fmt::format("Too {} arguments for subroutine '{}' (got {}; expected {})",
                   given < least ? "few" : "many", name, given, given < least ? least : most));
}

// In scalar context, the last value is the one that counts.
Pieces Lowerer::call(const ast::Call& call, Span span, Context context) {
  const std::string name = call.name.starts_with("CORE::") ? call.name.substr(6) : call.name;
  if (is_library_name(name)) return library_function(name, call, span, context);
  if (!call.ampersand) {
    if (auto result = core_function(name, call, span, context)) return *result;
    if (const auto way_round = way_round_function(name)) not_supported(span, "`" + name + "`", *way_round);
  }
  if (const ExprPtr inner = lexical("&" + name)) {
    if (!inner->as<Closure>()) return library_function("builtin::" + name, call, span, context);
    return call_sub(closures_[inner->as<Closure>()->number], call, span, context);
  }

  const Meaning meaning = look_up("&" + name, span);
  if (const auto* named = std::get_if<NamedSub>(&meaning)) {
    return call_sub({named->sub, named->surroundings}, call, span, context);
  }
  if (const auto* imported = std::get_if<HostLibraryFunction>(&meaning)) {
    return library_function(imported->name, call, span, context);
  }
  if (const auto* constant = std::get_if<const Definition*>(&meaning)) {
    require_count(name, span, call.arguments.size(), 0, 0);
    Values held = define(**constant, "&" + name);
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

std::optional<Pieces> Lowerer::core_function(const std::string& name, const ast::Call& call, Span span,
                                             Context context) {
  if (const ExprPtr value = scalar_function(name, call, span)) return as_pieces({value});
  if (auto result = string_function(name, call, span, context)) return result;
  if (auto result = array_function(name, call, span, context)) return result;
  return list_function(name, call, span, context);
}

// Null if the function is none of those that give one value in any context.
ExprPtr Lowerer::scalar_function(const std::string& name, const ast::Call& call, Span span) {
  if (const Builtin* builtin = find_builtin(name)) {
    return dying_of_operands(span, CallBuiltin{builtin}, numeric_arguments(name, call, span, builtin->arity));
  }
  if (name == "int") return make(span, Apply{Operator::Int}, numeric_arguments(name, call, span, 1));
  if (name == "abs") return make(span, Apply{Operator::Abs}, numeric_arguments(name, call, span, 1));
  if (name == "defined") return make(span, Apply{Operator::Defined}, numeric_arguments(name, call, span, 1));
  if (name == "rand" || name == "srand") return random(call, span, name == "srand");
  if (name == "wantarray") return wantarray(span);
  if (name == "__SUB__" && frame().callee) return closure(*frame().callee, span);
  if (name == "scalar") {
    return scalar({call.arguments.empty() ? span : call.arguments[0]->span, ast::List{call.arguments}});
  }
  if (name == "exists" || name == "delete") return on_part(name, call, span);
  if (name == "undef") {
    for (const ast::ExprPtr& target : call.arguments) {
      Pieces places;
      add_targets(*target, places);
      assign_list(places, {}, span);
    }
    return make_undef(span);
  }
  if (name == "die" || name == "Carp::croak" || name == "Carp::confess") {
    die(call, span);
    return make_undef(span);
  }
  if (name != "print" && name != "say" && name != "printf" && name != "warn") return nullptr;
  print(name, call, span);
  return make_integer(span, 1);
}

// `exists` or `delete`.
ExprPtr Lowerer::on_part(const std::string& name, const ast::Call& call, Span span) {
  const ExprPtr part = numeric_arguments(name, call, span, 1).front();
  if (name == "exists" && part->is_part()) return make(span, Form::Exists, {part});
  if (!part->is(Form::Entry) || !part->operands[1]->as<Literal>() || takes_list(*call.arguments[0])) {
    not_supported(span, "this use of `" + name + "`", "use `defined`, or assign undef");
  }
  const ExprPtr hash = builder_.hold_array(part->operands[0]);
  ExprPtr removed = builder_.copy(make(span, Form::Entry, {hash, part->operands[1]}));
  edit(Edit::How::Delete, {hash, part->operands[1]}, span);
  return removed;
}

Pieces Lowerer::library_function(const std::string& name, const ast::Call& call, Span span, Context context) {
  if (const auto own = block_function_named(name)) return as_pieces({block_function(*own, call, span)});
  if (auto result = core_function(name, call, span, context)) return *result;
  const NamedSub named = library_sub(name, span);
  return call_sub({named.sub, named.surroundings}, call, span, context);
}

// Calls one of the subs in library.pl that stand for parts of perl itself.
Pieces Lowerer::own_library_function(const std::string& name, const Values& arguments, Span span,
                                     Context context) {
  const NamedSub named = library_sub("PerCUDA::" + name, span);
  return run({named.sub, named.surroundings}, as_pieces(arguments), span, context);
}

// Perl's own functions take each argument in scalar context; those of modules take a list.
Values Lowerer::numeric_arguments(const std::string& name, const ast::Call& call, Span span,
                                  std::size_t count) {
  const bool is_core = !is_library_name(name);
  if (is_core && count == 1 && call.arguments.empty()) return {variable("$_", span)};
  if (is_core) {
    require_count(call.name, span, call.arguments.size(), count, count);
    return scalars(call.arguments);
  }
  Pieces pieces = pieces_of(call.arguments);
  if (const std::optional<Values> values = counted(pieces)) {
    require_count(call.name, span, values->size(), count, count);
    return *values;
  }
  keep_values(pieces);
  const Die usage{{fmt::format("Usage: {} takes {} values, not ", name, count), ""},
                  {count_of(pieces, span)},
                  Code::Died};
  builder_.branch(operation(Operator::NotEqual, usage.values[0], make_integer(span, count)), {{span, usage}});
  return take_leading(pieces, count, false, span);
}

ExprPtr Lowerer::wantarray(Span span) {
  switch (frame().result.context) {
    case Context::Void: return make_undef(span);
    case Context::Scalar: return make_false(span);
    case Context::Callers: return make(span, Form::WantsList);
    default: return make_integer(span, 1);
  }
}

void Lowerer::declare_generator(Span span) {
  const Restore owner(builder_.owner, std::nullopt);
  kernel_.seed = builder_.declare("$seed", Builder::Mutability::ReadOnly);
  if (is_plain() && random_source_ == RandomSource::Perl) kernel_.generator = {seed_, draws_};
  prologue_.insert(prologue_.begin(), {{span, Assign{seed_, make(span, Read{*kernel_.seed})}},
                                       {span, Assign{draws_, make_integer(span, 0)}}});
}

// Gives what `srand` returns.
ExprPtr Lowerer::reseed(const ExprPtr& given, Span span) {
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
ExprPtr Lowerer::random(const ast::Call& call, Span span, bool is_seeding) {
  require_count(call.name, span, call.arguments.size(), 0, 1);
  const ExprPtr zero = make_integer(span, 0);
  ExprPtr one = make_integer(span, 1);
  const ExprPtr seed = make(span, Read{seed_});
  const ExprPtr draws = make(span, Read{draws_});
  if (!kernel_.seed) declare_generator(span);
  const ExprPtr given = call.arguments.empty() ? nullptr : builder_.copy(scalar(*call.arguments[0]));
  if (is_seeding) return given ? reseed(given, span) : one;
  const ExprPtr stream = is_plain() ? zero : make(span, Form::Cell);
  ExprPtr drawn = builder_.copy(kernel_.generator ? make(span, Form::PerlRandom, {seed, draws})
                                                  : make(span, Form::Random, {seed, stream, draws}));
  builder_.emit(span, Assign{draws_, make(span, Apply{Operator::Add, true}, {draws, one})});
  if (!given) return drawn;
  const ExprPtr limit = make(span, Form::Choice, {operation(Operator::Equal, given, zero), one, given});
  return operation(Operator::Multiply, drawn, limit);
}

}  // namespace percuda::core
