#include "src/lower/objects.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "src/core/records.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

constexpr const char* unsupported_class = "a class with DESTROY, or with overloading that is not compiled";

ExprPtr or_undef(const ExprPtr& text) { return make(text->span, Form::Or, {text, make_undef(text->span)}); }

}  // namespace

Objects::Objects(Lowering& all)
    : offer_(all.offer),
      names_(all.names),
      hindsight_(all.hindsight),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      results_(all.results),
      expressions_(all.expressions),
      lists_(all.lists),
      missing_(all.missing),
      piece_lists_(all.piece_lists),
      host_calls_(all.host_calls),
      subs_(all.subs),
      overloads_(all.overloads),
      ndarrays_(all.ndarrays) {}

std::string Objects::current_package() { return names_.package_of(frames_.top().surroundings.scope); }

void Objects::require_plain_kernel(Span span) {
  if (!kernel_.is_plain())
    not_supported(span, "an object or a method call, in a grid kernel", "pass the object's numbers");
  builder_.key(span, class_key);
}

bool Objects::has_method(const std::string& package, const std::string& method, Span span) {
  return !std::holds_alternative<std::monostate>(names_.look_up(0, "&" + package + "->" + method, span));
}

std::optional<NamedSub> Objects::method_of(const std::string& package, const std::string& method, Span span) {
  const Meaning meaning = names_.look_up(0, "&" + package + "->" + method, span);
  const auto* named = std::get_if<NamedSub>(&meaning);
  return named ? std::optional(*named) : std::nullopt;
}

bool Objects::is_supported(const std::string& package, Span span) {
  return !has_method(package, "DESTROY", span) && (!has_method(package, overloading_method, span) ||
                                                   !has_method(package, unusual_overloading_method, span));
}

void Objects::meet(const std::string& package, Span span) {
  const bool overloads =
      has_method(package, overloading_method, span) && !has_method(package, unusual_overloading_method, span);
  hindsight_.meet_class(package, overloads || kernel_.minds_classes);
  if (overloads) overloads_.add_class(package, span);
}

void Objects::meet_known_classes(Span span) {
  for (const std::string& package : offer_ ? offer_->classes : std::vector<std::string>{})
    hindsight_.meet_class(package, false);
  for (const std::string& package : hindsight_.classes()) meet(package, span);
}

std::vector<std::string> Objects::known_classes(const std::function<bool(const std::string&)>& is_wanted) {
  std::vector<std::string> classes;
  std::ranges::copy_if(hindsight_.classes(), std::back_inserter(classes), is_wanted);
  return classes;
}

ExprPtr Objects::is_among(const ExprPtr& name, const std::vector<std::string>& classes) {
  ExprPtr any = make_false(name->span);
  for (const std::string& package : classes) {
    const ExprPtr is_it = make(name->span, TextOp::Identical, {name, builder_.literal(name->span, package)});
    any = make(name->span, Form::Or, {any, is_it});
  }
  return any;
}

// Typing knows an object's class only if its name is in plain sight.
ExprPtr Objects::bless(const ast::Call& call, Span span) {
  require_plain_kernel(span);
  require_count(call.name, span, call.arguments.size(), 1, 2);
  const Values operands = expressions_.scalars(call.arguments);
  ExprPtr object = builder_.copy(operands[0]);
  const ExprPtr name =
      operands.size() == 1 ? builder_.literal(span, current_package()) : builder_.share(operands[1]);
  const ExprPtr literal = builder_.likely_literal(name);
  if (literal) meet(literal->as<Literal>()->bytes, span);
  const std::vector<std::string> allowed = known_classes([&](const std::string& package) {
    return (!literal || package == literal->as<Literal>()->bytes) && is_supported(package, span);
  });
  if (allowed.empty() && literal) not_supported(span, unsupported_class, "make its objects in the caller");
  builder_.branch(
      is_among(name, allowed), {},
      {refusal(span, std::string("blessing into ") + unsupported_class + ", or whose name is computed",
               "call the constructor on the class's own name")});
  builder_.emit(span, Store{builder_.entry(object, class_key), literal ? literal : name});
  return object;
}

// Whether the value's class has the method of that name. Any class has a known answer, or ends the run.
ExprPtr Objects::has_pseudo_method(const ExprPtr& value, const std::string& prefix, const ExprPtr& name,
                                   bool needs_class) {
  const Span span = value->span;
  kernel_.minds_classes = true;
  const auto any = [](const std::string&) { return true; };
  const ExprPtr package = make(span, TextOp::Class, {value});
  const ExprPtr literal = builder_.likely_literal(name);
  const std::vector<std::string> names = literal          ? std::vector{literal->as<Literal>()->bytes}
                                         : prefix.empty() ? std::vector<std::string>{}
                                                          : known_classes(any);
  ExprPtr is_known = is_among(package, known_classes(any));
  if (!needs_class) is_known = make(span, Form::Or, {is_known, is_among(package, {""})});
  builder_.branch(make(span, Form::And, {is_known, is_among(name, names)}), {},
                  {refusal(span, "`isa` or `can` of this value, or with a computed name",
                           "ask an object, with a literal name")});
  ExprPtr answer = make_false(span);
  for (const std::string& asked : names) {
    const ExprPtr has_it = is_among(package, known_classes([&](const std::string& one) {
                                      return has_method(one, prefix + asked, span);
                                    }));
    answer = make(span, Form::Or,
                  {answer, literal ? has_it : make(span, Form::And, {is_among(name, {asked}), has_it})});
  }
  return answer;
}

// The operator is false of a class's name. The function is true of the sort of a reference too.
ExprPtr Objects::isa(const ast::Call& call, bool is_operator, Span span) {
  require_plain_kernel(span);
  require_count(call.name, span, call.arguments.size(), 2, 2);
  Values operands = expressions_.scalars(call.arguments);
  for (ExprPtr& operand : operands) operand = builder_.copy(operand);
  const auto* name = operands[1]->as<Literal>();
  if (!is_operator && name && std::set<std::string>{"ARRAY", "HASH", "CODE", "SCALAR"}.contains(name->bytes))
    return make(span, TextOp::Equal, {make(span, TextOp::RefType, {operands[0]}), operands[1]});
  if (is_operator)
    operands[0] = builder_.copy(make(
        span, Form::Choice, {make(span, TextOp::RefType, {operands[0]}), operands[0], make_undef(span)}));
  return has_pseudo_method(operands[0], ancestor_prefix, operands[1], false);
}

ExprPtr Objects::function(const std::string& name, const ast::Call& call, Span span) {
  if (name == "bless") return bless(call, span);
  if (name == "__PACKAGE__") return builder_.literal(span, current_package());
  if (name == "UNIVERSAL::isa" || (name == "isa" && offer_)) return isa(call, name == "isa", span);
  const bool asks_class = name == "Scalar::Util::blessed" || name == "builtin::blessed";
  if (!asks_class && name != "Scalar::Util::reftype" && name != "builtin::reftype") return nullptr;
  require_plain_kernel(span);
  require_count(call.name, span, call.arguments.size(), 1, 1);
  const ExprPtr value = builder_.copy(expressions_.scalar(*call.arguments[0]));
  const ExprPtr sort = make(span, TextOp::RefType, {value});
  return or_undef(asks_class ? make(span, Form::And, {sort, make(span, TextOp::Class, {value})}) : sort);
}

// Null unless it is `isa`, `DOES` or `can`, and no class has its own.
ExprPtr Objects::universal_method(const std::string& method, const Pieces& arguments, Span span) {
  if ((method != "isa" && method != "DOES" && method != "can") || arguments.size() != 2 ||
      arguments[1].kind != Piece::Kind::Value)
    return nullptr;
  kernel_.minds_classes = true;
  if (!known_classes([&](const std::string& package) {
         return method_of(package, method, span).has_value();
       }).empty())
    return nullptr;
  const ExprPtr invocant = builder_.copy(arguments[0].parts[0]);
  if (const auto* package = invocant->as<Literal>()) meet(package->bytes, span);
  ExprPtr answer = has_pseudo_method(invocant, method == "can" ? "" : ancestor_prefix,
                                     builder_.copy(arguments[1].parts[0]), true);
  if (method != "can") return answer;
  builder_.literal(span, "CODE");  // What `ref` gives.
  if (!any_method_)
    any_method_ = variables_.declare_for_call(
        {}, make(span, NewArray{.is_hash = true}, {builder_.key(span, method_key), make_integer(span, 1)}));
  return make(span, Form::Choice, {answer, make(span, Read{*any_method_}), make_undef(span)});
}

// A bare word is a class, unless there is such a sub.
ExprPtr Objects::invocant_of(const ast::Expr& written, Span span) {
  const auto* word = written.as<ast::Call>();
  const bool is_bare = word && word->name == written.span.text() &&
                       std::isupper(static_cast<unsigned char>(word->name.front())) != 0;
  if (!is_bare || frames_.lexical("&" + word->name)) return expressions_.scalar(written);
  const bool is_sub = word->name.find("::") == std::string::npos &&
                      !std::holds_alternative<std::monostate>(variables_.look_up("&" + word->name, span));
  return is_sub ? expressions_.scalar(written) : builder_.literal(span, word->name);
}

// A class that overloads operators makes all arithmetic longer, so it counts only if it has been met, or no
// other has the method.
std::vector<Objects::Definition> Objects::definitions_of(const std::string& method, const Pieces& arguments,
                                                         Span span) {
  std::set<std::string> classes = hindsight_.classes();
  for (const std::string& package : names_.classes_with(method)) classes.insert(package);
  std::vector<Definition> definitions;
  for (const bool takes_any : {false, true}) {
    for (const std::string& package : definitions.empty() ? classes : std::set<std::string>{}) {
      const bool counts = takes_any || hindsight_.classes().contains(package) ||
                          !has_method(package, overloading_method, span);
      const std::optional<NamedSub> sub =
          counts && is_supported(package, span) ? method_of(package, method, span) : std::nullopt;
      if (!sub || !can_take(*sub->sub, arguments)) continue;
      const auto known =
          std::ranges::find_if(definitions, [&](const Definition& one) { return one.sub.sub == sub->sub; });
      (known == definitions.end() ? definitions.emplace_back(Definition{*sub}) : *known)
          .classes.push_back(package);
      meet(package, span);
    }
  }
  return definitions;
}

Pieces Objects::dispatch(const std::string& method, const Pieces& arguments, Span span, Context context) {
  const ExprPtr& given = arguments.front().parts[0];
  const ExprPtr invocant = given->as<Read>() ? given : builder_.copy(given);
  const std::vector<Definition> definitions = definitions_of(method, arguments, span);
  const bool is_of_ndarrays = offer_ && has_method("PDL", method, span);
  std::vector<Arm> arms;
  if (std::optional<Arm> arm =
          is_of_ndarrays ? ndarrays_.method(method, invocant, arguments, context) : std::nullopt)
    arms.push_back(std::move(*arm));
  if (host_calls_.are_taken() && (definitions.empty() || is_of_ndarrays || host_calls_.has_objects())) {
    arms.push_back({builder_.is_record(invocant, opaque_key), [&] {
                      return host_calls_.call("->" + method, arguments, Answers::Anything, span, context);
                    }});
  }
  for (const Definition& definition : definitions) {
    arms.push_back(
        {is_among(make(span, TextOp::Class, {invocant}), definition.classes), [&] {
           return subs_.run({definition.sub.sub, definition.sub.surroundings}, arguments, span, context);
         }});
  }
  const std::string unknown = "the method `" + method + "` of this value";
  const std::string way_round = "call only methods that are written in Perl, of classes with no DESTROY";
  if (arms.empty()) not_supported(span, unknown, way_round);
  return results_.first_of(arms, refusal(span, unknown, way_round), context, span);
}

Pieces Objects::method_call(const ast::Call& call, Span span, Context context) {
  require_plain_kernel(span);
  const std::string method = call.method().value();
  const Expressions rest = Expressions(call.arguments).subspan(1);
  Pieces arguments = as_pieces({invocant_of(*call.arguments[0], span)});
  missing_.mark_created(rest, Creates::Slices);
  for (const ast::ExprPtr& given : rest) lists_.add_pieces(*given, arguments);
  piece_lists_.settle(arguments);
  if (const ExprPtr answer = universal_method(method, arguments, span)) return as_pieces({answer});
  overloads_.name_objects(arguments);

  const ExprPtr& invocant = arguments.front().parts[0];
  if (const ExprPtr likely = builder_.likely_literal(invocant)) meet(likely->as<Literal>()->bytes, span);
  const auto* literal = invocant->as<Literal>();
  const bool is_inherited = method.starts_with("SUPER::");
  if (!literal && !is_inherited) return dispatch(method, arguments, span, context);
  const std::string package = is_inherited ? current_package() : literal->bytes;
  meet(package, span);
  if (const std::optional<NamedSub> sub = method_of(package, method, span))
    return subs_.run({sub->sub, sub->surroundings}, arguments, span, context);
  if (!host_calls_.are_taken() || is_inherited)
    not_supported(span, "the method `" + method + "` of " + package,
                  "call only methods that are written in Perl");
  return host_calls_.call("->" + method, arguments, Answers::Anything, span, context);
}

}  // namespace percuda::core
