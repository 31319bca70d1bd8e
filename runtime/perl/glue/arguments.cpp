#include "runtime/perl/glue/arguments.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/from_perl.hpp"
#include "runtime/perl/glue/scalars.hpp"
#include "runtime/perl/glue/to_perl.hpp"

namespace percuda::perl {
namespace {

std::string advice_for(SV* refused) {
  if (!SvROK(refused)) return "for packed numbers, pass PerCUDA::array($string, type => ...)";
  // What CLONE_SKIP leaves of an object.
  if (SvTYPE(SvRV(refused)) == SVt_NULL) return "a PerCUDA::Array belongs to the thread that made it";
  return "an array is a Perl array, a PerCUDA::Array or a PDL ndarray";
}

}  // namespace

Arguments::Arguments(pTHX_ const Binding& binding, Values values)
    : binding_(binding),
      values_(values),
      many_(values.all.size() > usual_value_count ? values.all.size() : 0),
      converted_(many_.empty() ? few_.data() : many_.data()) {
  for (std::size_t index = 0; index < values.all.size(); ++index) converted_[index] = convert(aTHX_ index);
}

percuda_call Arguments::call(percuda_engine engine) const {
  return {.struct_size = sizeof(percuda_call),
          .arguments = converted_,
          .argument_count = values_.argument_count,
          .variables = converted_ + values_.argument_count,
          .variable_count = values_.all.size() - values_.argument_count,
          .engine = engine};
}

void Arguments::write_back(pTHX) const {
  struct Result {
    AV* target;
    Dense dense;
    Fetched elements;
  };
  std::vector<Result> results;
  for (const Nested& nested : nested_) {
    if (!nested.operand.written) continue;
    percuda_array* values = nullptr;
    percuda_array* defined = nullptr;
    check(percuda_list_to_arrays, nested.list.get(), &values, &defined);
    Dense dense{ArrayHandle(values), ArrayHandle(defined)};
    results.push_back({nested.operand.array, std::move(dense), Fetched(values, defined)});
  }
  for (const Result& result : results) result.elements.write_to(aTHX_ result.target);
}

percuda_value Arguments::convert(pTHX_ std::size_t index) {
  SV* sv = values_.all[index];
  if (percuda_array* array = array_in_object(sv)) return {PERCUDA_VALUE_ARRAY, {.array = array}};
  // The library counts the arguments, which matters more than what a surplus one holds.
  if (index < values_.argument_count && !parameter_at(index)) return {PERCUDA_VALUE_UNDEF};
  if (AV* array = array_behind(sv)) return {PERCUDA_VALUE_LIST, {.list = list_for(aTHX_ array, index)}};
  if (const std::optional<percuda_value> scalar = scalar_value(aTHX_ sv)) return *scalar;
  fail(std::string(name_at(index)) + " is " + describe(aTHX_ sv) + ", where a number or an array belongs",
       advice_for(sv));
}

// One Perl array is one list, however often it is passed.
percuda_list* Arguments::list_for(pTHX_ AV* array, std::size_t first_index) {
  for (const Nested& earlier : nested_) {
    if (earlier.operand.array == array) return earlier.list.get();
  }
  Operand operand{.array = array, .name = name_at(first_index), .truncated = true};
  for (std::size_t index = first_index; index < values_.all.size(); ++index) {
    if (array_behind(values_.all[index]) != array) continue;
    const Binding::Parameter* parameter = parameter_at(index);
    operand.written = operand.written || (parameter && parameter->written);
    operand.truncated = operand.truncated && parameter && is_integer_type(parameter->type);
  }
  const Dense dense = read_nested(aTHX_ operand, sharing_);
  percuda_list* list = nullptr;
  check(percuda_list_from_arrays, dense.values.get(), dense.defined.get(), &list);
  nested_.push_back({operand, ListHandle(list)});
  return list;
}

const Binding::Parameter* Arguments::parameter_at(std::size_t index) const {
  const bool exists = index < values_.argument_count && index < binding_.parameters.size();
  return exists ? &binding_.parameters[index] : nullptr;
}

std::string_view Arguments::name_at(std::size_t index) const {
  if (const Binding::Parameter* parameter = parameter_at(index)) return parameter->name;
  return binding_.variables[index - values_.argument_count].name;
}

}  // namespace percuda::perl
