#include "src/lower/objects.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "src/core/records.hpp"
#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

bool can_take(const ast::Sub& sub, std::size_t count) {
  if (!sub.signature) return true;
  const auto is_scalar = [](const ast::Parameter& parameter) { return parameter.name.starts_with('$'); };
  const auto is_required = [&](const ast::Parameter& parameter) {
    return is_scalar(parameter) && !parameter.default_value;
  };
  return std::cmp_greater_equal(count, std::ranges::count_if(*sub.signature, is_required)) &&
         (count <= sub.signature->size() || !std::ranges::all_of(*sub.signature, is_scalar));
}

Stmt refusal(Span span, const std::string& construct, std::string way_round) {
  return {span, Die{{"not supported: " + construct}, {}, Code::NotSupported, std::move(way_round)}};
}

}  // namespace

Objects::Objects(Lowering& all)
    : names_(all.names),
      kernel_(all.kernel),
      builder_(all.builder),
      frames_(all.frames),
      variables_(all.variables),
      refusals_(all.refusals),
      results_(all.results),
      expressions_(all.expressions),
      lists_(all.lists),
      missing_(all.missing),
      piece_lists_(all.piece_lists),
      subs_(all.subs) {}

std::string Objects::current_package() { return names_.package_of(frames_.top().surroundings.scope); }

void Objects::require_plain_kernel(Span span) {
  if (!kernel_.is_plain())
    not_supported(span, "an object or a method call, in a grid kernel", "pass the object's numbers");
  builder_.key(span, class_key);
}

// Whether its objects behave as plain hashes do.
bool Objects::is_ordinary(const std::string& package, Span span) {
  return std::ranges::all_of(std::array<std::string, 2>{overloading_method, "DESTROY"},
                             [&](const std::string& method) {
                               return std::holds_alternative<std::monostate>(
                                   variables_.look_up("&" + package + "->" + method, span));
                             });
}

std::optional<NamedSub> Objects::method_of(const std::string& package, const std::string& method, Span span) {
  const Meaning meaning = variables_.look_up("&" + package + "->" + method, span);
  const auto* named = std::get_if<NamedSub>(&meaning);
  return named ? std::optional(*named) : std::nullopt;
}

ExprPtr Objects::is_among(const ExprPtr& name, const std::vector<std::string>& classes) {
  ExprPtr any = make_false(name->span);
  for (const std::string& package : classes) {
    const ExprPtr is_it = make(name->span, TextOp::Identical, {name, builder_.literal(name->span, package)});
    any = make(name->span, Form::Or, {any, is_it});
  }
  return any;
}

ExprPtr Objects::bless(const ast::Call& call, Span span) {
  require_plain_kernel(span);
  require_count(call.name, span, call.arguments.size(), 1, 2);
  if (call.arguments[0]->as<ast::AnonymousArray>())
    not_supported(span, "an object that is an array", "bless a hash");
  Values operands = expressions_.scalars(call.arguments);
  ExprPtr object = builder_.copy(operands[0]);
  const ExprPtr name = operands.size() == 1         ? package_name(span)
                       : operands[1]->as<Literal>() ? operands[1]
                                                    : builder_.copy(operands[1]);

  const auto* literal = name->as<Literal>();
  if (literal) classes_.insert(literal->bytes);
  std::vector<std::string> allowed;
  for (const std::string& package : literal ? std::set{literal->bytes} : classes_) {
    if (is_ordinary(package, span)) allowed.push_back(package);
  }
  if (allowed.empty() && literal)
    not_supported(span, "a class with overloading or DESTROY", "make its objects in the caller");
  builder_.branch(
      is_among(name, allowed), {},
      {refusal(span, "blessing into a class that has overloading or DESTROY, or whose name is computed",
               "call the constructor on the class's own name")});
  builder_.emit(span, Store{builder_.entry(object, class_key), name});
  return object;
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

std::vector<Objects::Arm> Objects::arms_for(const std::string& method, const Pieces& arguments, Span span) {
  std::set<std::string> classes = classes_;
  for (const std::string& package : names_.classes_with(method)) classes.insert(package);
  const bool is_counted =
      std::ranges::count(arguments, Piece::Kind::Value, &Piece::kind) == std::ssize(arguments);
  std::vector<Arm> arms;
  for (const std::string& package : classes) {
    const std::optional<NamedSub> sub = method_of(package, method, span);
    if (!sub || (is_counted && !can_take(*sub->sub, arguments.size())) || !is_ordinary(package, span))
      continue;
    const auto known = std::ranges::find_if(arms, [&](const Arm& arm) { return arm.sub.sub == sub->sub; });
    (known == arms.end() ? arms.emplace_back(Arm{*sub}) : *known).classes.push_back(package);
  }
  return arms;
}

Pieces Objects::run(const Arm& arm, const Pieces& arguments, Span span, Context context) {
  classes_.insert(arm.classes.begin(), arm.classes.end());
  return subs_.run({arm.sub.sub, arm.sub.surroundings}, arguments, span, context);
}

// Where there are several arms, one that is refused is so only if it is taken.
Pieces Objects::dispatch(const std::string& method, const Pieces& arguments, Span span, Context context) {
  const std::vector<Arm> arms = arms_for(method, arguments, span);
  const std::string unknown = "the method `" + method + "` of this value";
  const std::string way_round =
      "call only methods that are written in Perl, of classes with no overloading or DESTROY";
  if (arms.empty()) not_supported(span, unknown, way_round);
  const ExprPtr name = builder_.copy(make(span, TextOp::Class, {arguments.front().parts[0]}));
  if (arms.size() == 1) {
    builder_.branch(is_among(name, arms.front().classes), {}, {refusal(span, unknown, way_round)});
    return run(arms.front(), arguments, span, context);
  }

  Result result = results_.new_result(context, span);
  Block chain{refusal(span, unknown, way_round)};
  for (const Arm& arm : arms) {
    Block body;
    const std::optional<Diagnostic> refused = refusals_.set_aside([&] {
      body = frames_.in_branch([&] { results_.deliver(run(arm, arguments, span, context), span, result); });
    });
    if (refused) body = {{span, Die{{refused->message}, {}, refused->code, refused->help}}};
    chain = builder_.capture(
        [&] { builder_.branch(is_among(name, arm.classes), std::move(body), std::move(chain)); });
  }
  return results_.collect(result, std::move(chain), span);
}

Pieces Objects::method_call(const ast::Call& call, Span span, Context context) {
  require_plain_kernel(span);
  const std::string method = call.method().value();
  const Expressions rest = Expressions(call.arguments).subspan(1);
  Pieces arguments = as_pieces({invocant_of(*call.arguments[0], span)});
  missing_.mark_created(rest, Creates::Slices);
  for (const ast::ExprPtr& given : rest) lists_.add_pieces(*given, arguments);
  piece_lists_.settle(arguments);

  const auto* literal = arguments.front().parts[0]->as<Literal>();
  const bool is_inherited = method.starts_with("SUPER::");
  if (!literal && !is_inherited) return dispatch(method, arguments, span, context);
  const std::string package = is_inherited ? current_package() : literal->bytes;
  const std::optional<NamedSub> sub = method_of(package, method, span);
  if (!sub)
    not_supported(span, "the method `" + method + "` of " + package,
                  "call only methods that are written in Perl");
  return run({*sub, {package}}, arguments, span, context);
}

}  // namespace percuda::core
