// The host gives the groups of a match as the whole match and then each group. For all the matches in a
// string it gives pieces: how many items each match has; for each, the text before it and its groups; and the
// rest.

#include "src/lower/patterns.hpp"

#include <algorithm>

#include "src/lower/lowering.hpp"
#include "src/syntax/pattern_calls.hpp"

namespace percuda::core {
namespace {

namespace calls = ast::pattern_calls;

const std::string groups_name(calls::group);
constexpr std::size_t first_of_pattern = 3;

bool has_flag(const ast::Call& call, char flag) {
  return literal_text(*call.arguments[1])->find(flag) != std::string::npos;
}

bool has_call(const ast::Children& code, const std::function<bool(const ast::Call&)>& is_wanted) {
  bool found = false;
  for_each_expr(code, [&](const ast::Expr& expr) {
    found |= expr.as<ast::Call>() && is_wanted(*expr.as<ast::Call>());
  });
  return found;
}

bool has_literal_pattern(const ast::Call& call) {
  return call.arguments.size() == first_of_pattern + 1 && literal_text(*call.arguments.back());
}

bool sets_groups(const ast::Call& call) {
  return call.name == calls::match || call.name == calls::substitute;
}

// Perl forgets the matches in these as they end.
bool is_scope_with_match(const ast::Call& call) {
  const ast::Expr whole{{}, call};
  return (call.block || call.name == "map" || call.name == "grep") &&
         has_call(ast::children_of(whole), sets_groups);
}

bool may_leave_early(const ast::Block& body) {
  bool found = false;
  for_each_expr({.blocks = {&body}}, [&](const ast::Expr& expr) {
    const auto* control = expr.as<ast::LoopControl>();
    found |= control && (control->jump == ast::LoopJump::Last || !control->label.empty());
  });
  return found;
}

ExprPtr sum(const ExprPtr& one, const ExprPtr& other) { return operation(Operator::Add, one, other); }
ExprPtr width_of(const ExprPtr& pieces) {
  return make(pieces->span, Apply{Operator::ToInteger}, {element_at(pieces, 0)});
}
ExprPtr is_at_match(const ExprPtr& pieces, const ExprPtr& place) {
  return operation(Operator::Less, plus(place, 1), length_of(pieces));
}

}  // namespace

Patterns::Patterns(Lowering& all)
    : builder_(all.builder),
      frames_(all.frames),
      expressions_(all.expressions),
      containers_(all.containers),
      assignments_(all.assignments),
      iteration_(all.iteration),
      new_strings_(all.new_strings),
      host_calls_(all.host_calls) {}

void Patterns::in_statement(const ast::Stmt& stmt, const std::function<void()>& build) {
  if (!host_calls_.are_taken() || !has_call(ast::children_of(stmt), sets_groups)) return build();
  const Span span = frames_.shown(stmt.span);
  const ExprPtr outer = frames_.lexical(groups_name);
  const ExprPtr before = outer ? builder_.copy(outer) : make_undef(span);
  const ExprPtr own = frames_.declare(groups_name, before, span);
  build();
  if (stmt.as<ast::While>() || has_call(ast::children_of(stmt), is_scope_with_match))
    builder_.emit(span, Assign{own->as<Read>()->variable, stmt.as<ast::While>() ? before : make_undef(span)});
}

// Only a sub that reads them needs them.
void Patterns::set_groups(const std::function<ExprPtr()>& groups, Span span) {
  const std::optional<Callee>& callee = frames_.top().callee;
  const ExprPtr own = frames_.lexical(groups_name);
  const auto reads_them = [](const ast::Call& call) { return call.name == calls::group; };
  if (!own || (callee && callee->sub && !has_call({.subs = {callee->sub}}, reads_them))) return;
  const ExprPtr array = groups();
  builder_.emit(span, Assign{own->as<Read>()->variable, array});
}

ExprPtr Patterns::groups_at(const ExprPtr& pieces, const ExprPtr& place) {
  const Piece places{Piece::Kind::Range, {plus(place, 1), plus(sum(place, width_of(pieces)), -1)}};
  return containers_.new_array({{Piece::Kind::Slice, {pieces}, {places}}}, place->span);
}

ExprPtr Patterns::group(const ast::Call& call, Span span) {
  const std::string construct = "the groups of a match that has not succeeded in this sub";
  const std::string way_round = "copy them to variables after the match";
  const ExprPtr groups = frames_.lexical(groups_name);
  if (!groups) not_supported(span, construct, way_round);
  builder_.branch(make(span, Apply{Operator::Defined}, {groups}), {}, {refusal(span, construct, way_round)});
  return builder_.copy(make(span, Form::Element, {groups, expressions_.scalar(*call.arguments[0])}));
}

Pieces Patterns::ask(const std::string& helper, const ExprPtr& text, const ast::Call& call, Span span) {
  Values arguments{text, expressions_.scalar(*call.arguments[1])};
  for (const ExprPtr& part : expressions_.scalars(Expressions(call.arguments).subspan(first_of_pattern)))
    arguments.push_back(part);
  const bool is_object = call.name == calls::quote;
  return host_calls_.call_helper(helper, as_pieces(arguments), is_object ? Answers::Anything : Answers::Texts,
                                 span, is_object ? Context::Scalar : Context::List);
}

Pieces Patterns::match(const ast::Call& call, Span span, Context context) {
  const bool is_list = context == Context::List || context == Context::PaddedList;
  if (has_flag(call, 'g') && !is_list)
    not_supported(span, "a match with `g` that keeps its place in the string",
                  "make it all of a `while` loop's condition, without `last`");
  const ExprPtr text = builder_.copy(expressions_.scalar(*call.arguments[0]));
  if (has_flag(call, 'g')) {
    set_groups([&] { return make_undef(span); }, span);
    return ask("all_matches", text, call, span);
  }
  const ExprPtr groups = ask("groups", text, call, span).front().parts[0];
  const ExprPtr is_found = operation(Operator::Less, make_integer(span, 0), length_of(groups));
  builder_.branch(is_found,
                  builder_.capture([&] { set_groups([&]() -> const ExprPtr& { return groups; }, span); }));
  if (!is_list) return as_pieces({is_found});
  const Piece places{Piece::Kind::Range, {make_integer(span, 1), plus(length_of(groups), -1)}};
  const ExprPtr items = containers_.new_array({{Piece::Kind::Slice, {groups}, {places}}}, span);
  builder_.branch(operation(Operator::Equal, length_of(groups), make_integer(span, 1)), builder_.capture([&] {
    containers_.edit(Edit::How::Push, {items, make_integer(span, 1)}, span);
  }));
  return fresh(items);
}

ExprPtr Patterns::substitute(const ast::Call& call, Span span) {
  const ExprPtr target = builder_.settle(expressions_.scalar(*call.arguments[0]));
  const ExprPtr pieces = ask("pieces", builder_.copy(target), call, span).front().parts[0];
  const ExprPtr width = builder_.copy(width_of(pieces));
  const ExprPtr count = builder_.copy(
      make(span, Apply{.op = Operator::Divide, .use_integer = true}, {plus(length_of(pieces), -2), width}));
  const VariableId whole = builder_.declare({});
  builder_.emit(span, Assign{whole, builder_.literal(span, "")});
  const auto append = [&](const ExprPtr& part) {
    builder_.emit(span, Assign{whole, new_strings_.concatenated({make(span, Read{whole}), part}, span)});
  };
  iteration_.for_each(
      {{Piece::Kind::Range, {make_integer(span, 0), plus(count, -1)}}}, "", [&](const ExprPtr& number) {
        const ExprPtr place = builder_.copy(plus(operation(Operator::Multiply, number, width), 1));
        append(make(span, Form::Element, {pieces, place}));
        set_groups([&] { return groups_at(pieces, place); }, span);
        append(expressions_.scalar(*call.arguments[2]));
      });
  append(element_at(pieces, -1));
  ExprPtr changed = builder_.copy(make(span, Read{whole}));
  if (has_flag(call, 'r')) return changed;
  builder_.branch(count, builder_.capture([&] { assignments_.assign(target, changed, span); }));
  return make(span, Form::Or, {count, make_false(span)});
}

Pieces Patterns::split(const ast::Call& call, Span span, Context context) {
  Values arguments = expressions_.scalars(call.arguments);
  Pieces fields =
      host_calls_.call_helper("fields", as_pieces(arguments), Answers::Texts, span, Context::List);
  return context == Context::Scalar ? as_pieces({length_of(fields.front().parts[0])}) : fields;
}

std::optional<Pieces> Patterns::function(const std::string& name, const ast::Call& call, Span span,
                                         Context context) {
  const bool has_pattern = name == calls::match || name == calls::substitute || name == calls::split;
  // A part of it may come from `qr`.
  if (has_pattern && !has_literal_pattern(call)) host_calls_.take_objects(span);
  if (name == calls::match) return match(call, span, context);
  if (name == calls::substitute) return as_pieces({substitute(call, span)});
  if (name == calls::split) return split(call, span, context);
  if (name == calls::quote) return ask("quoted", make_undef(span), call, span);
  if (name == calls::group) return as_pieces({group(call, span)});
  return std::nullopt;
}

// A loop that may leave early would leave the string's place for a later match.
std::optional<Patterns::Search> Patterns::start_search(const ast::While& loop) {
  const auto* call = loop.condition && !loop.negated ? loop.condition->as<ast::Call>() : nullptr;
  if (!call || call->name != calls::match || !has_flag(*call, 'g') || may_leave_early(loop.body))
    return std::nullopt;
  const Span span = frames_.shown(loop.condition->span);
  if (!has_literal_pattern(*call)) host_calls_.take_objects(span);
  Search search{.subject = builder_.settle(expressions_.scalar(*call->arguments[0])),
                .place = builder_.temporary()};
  search.text = builder_.copy(search.subject);
  search.pieces = ask("pieces", search.text, *call, span).front().parts[0];
  builder_.emit(span, Assign{search.place, make_integer(span, 1)});
  return search;
}

ExprPtr Patterns::next_match(const Search& search) {
  const Span span = search.pieces->span;
  builder_.branch(
      make(span, TextOp::Identical, {search.subject, search.text}), {},
      {refusal(span, "changing a string while a match with `g` goes through it", "go through a copy")});
  const ExprPtr place = make(span, Read{search.place});
  const VariableId is_found = builder_.temporary();
  builder_.emit(span, Assign{is_found, is_at_match(search.pieces, place)});
  builder_.branch(make(span, Read{is_found}), builder_.capture([&] {
    set_groups([&] { return groups_at(search.pieces, place); }, span);
    builder_.emit(span, Assign{search.place, sum(place, width_of(search.pieces))});
  }));
  return make(span, Read{is_found});
}

}  // namespace percuda::core
