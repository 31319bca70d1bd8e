#include "src/lower/host_calls.hpp"

#include <algorithm>
#include <array>

#include "src/lower/lowering.hpp"

namespace percuda::core {
namespace {

struct HostFunction {
  std::string_view name;
  Answers answers;
  bool takes_list = false;  // After its first argument.
};

constexpr auto host_functions = std::to_array<HostFunction>({
    {"pack", Answers::Texts, true},
    {"sprintf", Answers::Texts, true},
    {"unpack", Answers::Anything},
    {"hex", Answers::Anything},
    {"oct", Answers::Anything},
    {"quotemeta", Answers::Texts},
    {"fc", Answers::Texts},
});

// Boxes are slow, so this looks for a template that gives only one sort of value.
Answers answers_of_template(const Expr& written) {
  const auto* text = written.as<Literal>();
  const auto has_only = [&](const std::string& letters) {
    return text && text->bytes.find_first_not_of(letters + "0123456789*()<> x") == std::string::npos;
  };
  return has_only("cCsSlLnNvVW") ? Answers::Integers
         : has_only("aAZbBhH")   ? Answers::Texts
                                 : Answers::Anything;
}

}  // namespace

HostCalls::HostCalls(Lowering& all)
    : offer_(all.offer),
      kernel_(all.kernel),
      builder_(all.builder),
      variables_(all.variables),
      expressions_(all.expressions),
      containers_(all.containers),
      lists_(all.lists) {}

bool HostCalls::has_objects() const { return std::ranges::count(kernel_.keys, opaque_key) > 0; }

void HostCalls::take_objects(Span span) {
  builder_.key(span, opaque_key);
  builder_.key(span, class_key);
}

bool HostCalls::is_function_of_host(std::string_view name) {
  return std::ranges::count(host_functions, name, &HostFunction::name) > 0;
}

Pieces HostCalls::call(const std::string& name, const Pieces& arguments, Answers answers, Span span,
                       Context context) {
  if (answers == Answers::Anything) take_objects(span);
  const bool is_list = context == Context::List || context == Context::PaddedList;
  const bool warns = !builder_.silence.of_undef || !builder_.silence.of_text;
  Pieces request = as_pieces(
      {builder_.literal(span, name), make_integer(span, is_list ? 1 : 0), make_integer(span, warns ? 1 : 0)});
  extend(request, arguments);
  const ExprPtr asked = containers_.new_array(std::move(request), span);
  const ExprPtr results = containers_.new_array(Pieces{}, span);
  containers_.edit(Edit::How::Ask, {results, make_integer(span, static_cast<int>(answers)), asked}, span);
  if (context == Context::Void) return {};
  return is_list ? fresh(results) : as_pieces({builder_.copy(element_at(results, 0))});
}

Pieces HostCalls::call_helper(const std::string& name, const Pieces& arguments, Answers answers, Span span,
                              Context context) {
  return call("PerCUDA::Functions::" + name, arguments, answers, span, context);
}

std::optional<Pieces> HostCalls::function(const std::string& name, const ast::Call& call, Span span,
                                          Context context) {
  const auto* function = std::ranges::find(host_functions, name, &HostFunction::name);
  if (!are_taken() || function == host_functions.end()) return std::nullopt;
  const Expressions given = call.arguments;
  const std::size_t scalars = function->takes_list ? std::min<std::size_t>(1, given.size()) : given.size();
  Pieces arguments = as_pieces(expressions_.scalars(given.first(scalars)));
  for (const ast::ExprPtr& item : given.subspan(scalars)) lists_.add_pieces(*item, arguments);
  if (given.size() < (name == "unpack" ? 2 : 1))
    extend(arguments, as_pieces({variables_.variable("$_", span)}));
  const Answers answers = name == "unpack" ? answers_of_template(*arguments[0].parts[0]) : function->answers;
  return call_helper("call_" + name, arguments, answers, span, name == "unpack" ? context : Context::Scalar);
}

}  // namespace percuda::core
