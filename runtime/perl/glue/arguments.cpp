#include "runtime/perl/glue/arguments.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/from_perl.hpp"
#include "runtime/perl/glue/scalars.hpp"
#include "runtime/perl/glue/to_perl.hpp"
#include "runtime/perl/glue/write_data.hpp"

namespace percuda::perl {
namespace {

std::string advice_for(SV* refused) {
  if (!SvROK(refused)) return "for packed numbers, pass PerCUDA::array($string, type => ...)";
  if (is_skipped_clone(refused)) return "a PerCUDA::Array belongs to the thread that made it";
  return "an array is a Perl array, a PerCUDA::Array or a PDL ndarray";
}

Loan* loan_behind(SV* sv) { return SvROK(sv) ? loan_of(SvRV(sv)) : nullptr; }

}  // namespace

Arguments::Arguments(pTHX_ const Binding& binding, Values values)
    : binding_(binding),
      values_(values),
      many_(values.all.size() > usual_value_count ? values.all.size() : 0),
      converted_(many_.empty() ? few_.data() : many_.data()) {
  for (std::size_t index = 0; index < values.all.size(); ++index) {
    converted_[index] = binding.is_plain ? data_.read(aTHX_ values.all[index], path_at(index))
                                         : convert_for_grid(aTHX_ index);
  }
  if (binding.is_plain && std::ranges::any_of(values.all, loan_behind)) {
    written_ = std::make_unique<bool[]>(values.all.size());  // NOLINT(modernize-avoid-c-arrays)
  }
}

percuda_call Arguments::call(percuda_engine engine) const {
  return {.struct_size = sizeof(percuda_call),
          .arguments = converted_,
          .argument_count = values_.argument_count,
          .variables = converted_ + values_.argument_count,
          .variable_count = values_.all.size() - values_.argument_count,
          .engine = engine,
          .written = written_.get(),
          .keeps_false = true};
}

void Arguments::fail_with_notes(percuda_error* error) const {
  const bool concerns_types = percuda_error_status(error) == PERCUDA_ERROR_TYPE;
  try {
    fail_with(error);
  } catch (Failure& failure) {
    if (concerns_types) failure.text += notes_;
    throw;
  }
}

std::vector<SV*> Arguments::scalars_in(pTHX_ const percuda_list* assigned) const {
  std::vector<SV*> scalars;
  for (std::size_t at = 0; assigned && at < percuda_list_size(assigned); at += 2) {
    const Binding::Variable& variable = binding_.variables[item_of(assigned, at).as.integer];
    SV* const scalar = scalars.emplace_back(variable.current(aTHX));
    if (SvREADONLY(scalar) || has_active_magic(scalar)) {
      fail("the kernel assigns to " + variable.name + ", which is read-only, tied or magical");
    }
  }
  return scalars;
}

std::vector<SV*> Arguments::unnamed_scalars() const {
  std::vector<SV*> scalars;
  for (std::size_t index = 0; !data_.originals().empty() && index < values_.argument_count; ++index) {
    if (path_at(index).index && !SvROK(values_.all[index])) scalars.push_back(values_.all[index]);
  }
  return scalars;
}

bool Arguments::has_typed_array() const {
  return std::ranges::any_of(
      data_.originals(), [](const Original& original) { return original.value.kind == PERCUDA_VALUE_ARRAY; });
}

void Arguments::mark_written_loans() const {
  for (std::size_t index = 0; written_ && index < values_.argument_count; ++index) {
    if (Loan* loan = loan_behind(values_.all[index])) loan->written |= written_[index];
  }
}

SV* Arguments::finish_plain(pTHX_ const percuda_list* returned, const percuda_list* assigned) {
  const std::vector<SV*> scalars = scalars_in(aTHX_ assigned);
  DataWriter writer(data_.originals());
  writer.write_back(aTHX_ unnamed_scalars());
  mark_written_loans();
  SV* results = sv_2mortal(newRV_noinc(as_sv(newAV())));
  writer.fill(aTHX_ array_behind(results), returned);
  for (std::size_t index = 0; index < scalars.size(); ++index) {
    writer.assign(aTHX_ scalars[index], item_of(assigned, 2 * index + 1));
  }
  return results;
}

void Arguments::finish_grid(pTHX) const {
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

percuda_value Arguments::convert_for_grid(pTHX_ std::size_t index) {
  SV* sv = values_.all[index];
  if (percuda_array* array = array_in_object(sv)) return {PERCUDA_VALUE_ARRAY, {.array = array}};
  // The library counts the arguments, which matters more than what a surplus one holds.
  if (index < values_.argument_count && !parameter_at(index)) return {PERCUDA_VALUE_UNDEF};
  if (AV* array = array_behind(sv)) return list_for_grid(aTHX_ array, index);

  const Binding::Parameter* parameter = parameter_at(index);
  const std::optional<percuda_value> number = scalar_value(aTHX_ sv);
  if (number && !SvPOK(sv)) return *number;
  const bool is_text = SvPOK(sv) && (number || !parameter || parameter->rank == 0);
  const bool is_hash = SvROK(sv) && SvTYPE(SvRV(sv)) == SVt_PVHV && !SvOBJECT(SvRV(sv));
  if (is_text || is_hash) return read_only_data(aTHX_ index);
  fail(std::string(name_at(index)) + " is " + describe(aTHX_ sv) + ", where a number or an array belongs",
       advice_for(sv));
}

percuda_value Arguments::read_only_data(pTHX_ std::size_t index) {
  const std::size_t known = data_.originals().size();
  const percuda_value value = data_.read(aTHX_ values_.all[index], path_at(index));
  for (const Original& original : std::span(data_.originals()).subspan(known)) {
    sharing_.note(original.body.get(), {.name = name_at(index)}, 0);
  }
  return value;
}

// One Perl array is one list, however often it is passed.
percuda_value Arguments::list_for_grid(pTHX_ AV* array, std::size_t first_index) {
  for (const Nested& earlier : nested_) {
    if (earlier.operand.array == array) return {PERCUDA_VALUE_LIST, {.list = earlier.list.get()}};
  }
  Operand operand{.array = array, .name = name_at(first_index), .truncated = true};
  for (std::size_t index = first_index; index < values_.all.size(); ++index) {
    if (array_behind(values_.all[index]) != array) continue;
    const Binding::Parameter* parameter = parameter_at(index);
    operand.written = operand.written || (parameter && parameter->written);
    operand.truncated = operand.truncated && parameter && is_integer_type(parameter->type);
  }
  const Binding::Parameter* first = parameter_at(first_index);
  const bool needs_numbers = operand.written || (first && first->type != PERCUDA_NO_TYPE);
  if (!needs_numbers && binding_.reads_strings && holds_other_data(aTHX_ array, true)) {
    return read_only_data(aTHX_ first_index);
  }
  const bool is_untyped = !first || first->type == PERCUDA_NO_TYPE;
  if (operand.written && is_untyped && binding_.reads_strings && holds_true_zero(aTHX_ array)) {
    fail("not supported: " + std::string(operand.name) +
             " holds a string such as \"0.0\", which is true, and the kernel writes it",
         "make them numbers first: `$_ += 0 for @values`");
  }
  Dense dense;
  try {
    dense = read_nested(aTHX_ operand, sharing_);
  } catch (const Failure& failure) {
    if (needs_numbers || !holds_other_data(aTHX_ array, false)) throw;
    notes_ += "note" + failure.text.substr(failure.text.find(':'));
    return read_only_data(aTHX_ first_index);
  }
  percuda_list* list = nullptr;
  check(percuda_list_from_arrays, dense.values.get(), dense.defined.get(), &list);
  nested_.push_back({operand, ListHandle(list)});
  return {PERCUDA_VALUE_LIST, {.list = list}};
}

Path Arguments::path_at(std::size_t index) const {
  const Binding::Parameter* parameter = parameter_at(index);
  const bool has_name = index >= values_.argument_count || (parameter && parameter->name != "$");
  return has_name ? Path{.name = name_at(index)} : Path{.index = index};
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
