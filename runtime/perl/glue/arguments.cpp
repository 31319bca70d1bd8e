#include "runtime/perl/glue/arguments.hpp"

#include "runtime/perl/glue/array_object.hpp"
#include "runtime/perl/glue/from_perl.hpp"
#include "runtime/perl/glue/scalars.hpp"
#include "runtime/perl/glue/stores.hpp"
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

DataUse use_of(const Binding& binding, Values values, std::size_t index) {
  const std::vector<DataUse>& uses = binding.facts->uses;
  const std::size_t named = binding.parameters.size();
  if (index >= values.argument_count) return uses[named + index - values.argument_count];
  if (index >= named) return uses.back().inside();
  return binding.parameters[index].type == PERCUDA_NO_TYPE ? uses[index] : DataUse::any();
}

Arguments::Arguments(pTHX_ const Binding& binding, Values values, bool is_transaction)
    : binding_(binding),
      values_(values),
      is_transaction_(is_transaction),
      many_(values.all.size() > usual_value_count ? values.all.size() : 0),
      converted_(many_.empty() ? few_.data() : many_.data()),
      data_(binding.facts.get(), binding.guests, is_transaction) {
  // An argument may be the very element of another, as in `f(\@m, $m[0])`. Its target must then look shared.
  for (SV* value : values.all.subspan(std::min<std::size_t>(1, values.all.size()))) {
    if (SvROK(value) && SvREFCNT(SvRV(value)) == 1) targets_.push_back(hold(SvRV(value)));
  }
  for (std::size_t index = 0; index < values.all.size(); ++index)
    converted_[index] = binding.is_plain ? convert_for_plain(aTHX_ index) : convert_for_grid(aTHX_ index);
  data_.check_nesting();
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

std::vector<OuterScalar> Arguments::outer_scalars(pTHX_ const runtime::CallReport& report) const {
  std::vector<OuterScalar> scalars;
  for (std::size_t place = 0; place < binding_.variables.size(); ++place) {
    const Binding::Variable& variable = binding_.variables[place];
    if (!variable.name.starts_with('$')) continue;
    const bool is_assigned =
        std::ranges::any_of(report.assigned, [&](const auto& pair) { return pair.first == place; });
    SV* const scalar =
        scalars.emplace_back(OuterScalar{variable.current(aTHX), variable.name, is_assigned}).scalar;
    if (is_assigned && (SvREADONLY(scalar) || has_active_magic(scalar)))
      fail("the kernel assigns to " + variable.name + ", which is read-only, tied or magical");
  }
  return scalars;
}

// Those that the sub may read from @_ after it has changed something.
std::vector<SV*> Arguments::live_arguments() const {
  if (!binding_.facts->keeps_using_arguments) return {};
  std::vector<SV*> scalars;
  for (std::size_t index = 0; index < values_.argument_count; ++index) {
    if (is_temporary(values_.all[index])) continue;
    if (is_transaction_ || (path_at(index).index && !SvROK(values_.all[index])))
      scalars.push_back(values_.all[index]);
  }
  return scalars;
}

void Arguments::check_results(pTHX_ const runtime::CallReport& report) const {
  const std::vector<OuterScalar> outer = outer_scalars(aTHX_ report);
  if (outer.empty() && data_.originals().empty()) return;
  std::vector<SV*> arguments = live_arguments();
  check_writable(data_);
  check_outer_aliases(data_, outer, arguments);
  check_argument_aliases(aTHX_ data_, std::move(arguments));
  if (!is_transaction_) return;
  check_moves(aTHX_ data_);
  check_match_positions(data_, outer);
  check_lifetimes(aTHX_ data_, outer);
}

void Arguments::mark_written_loans() const {
  for (std::size_t index = 0; written_ && index < values_.argument_count; ++index) {
    if (Loan* loan = loan_behind(values_.all[index])) loan->written |= written_[index];
  }
}

SV* Arguments::finish_plain(pTHX_ const runtime::CallReport& report, std::size_t& scalar_count) const {
  check_results(aTHX_ report);
  DataWriter writer(data_);
  writer.write_back(aTHX);
  mark_written_loans();
  AV* const results = newAV();
  SV* const reference = sv_2mortal(newRV_noinc(as_sv(results)));
  const std::span<SV*> slots = resized(aTHX_ results, std::ssize(report.returned));
  for (std::size_t index = 0; index < slots.size(); ++index)
    slots[index] = writer.new_value(aTHX_ report.returned[index]);
  for (const auto& [place, value] : report.assigned)
    writer.assign(aTHX_ binding_.variables[place].current(aTHX), value);
  scalar_count = writer.scalar_count() + slots.size() + report.assigned.size();
  return reference;
}

void Arguments::finish_grid(pTHX) const {
  struct Result {
    AV* target;
    Dense dense;
    Fetched elements;
  };
  std::vector<Result> results;
  std::vector<const Nested*> mixed;
  for (const Nested& nested : nested_) {
    if (!nested.operand.written) continue;
    percuda_array* values = nullptr;
    percuda_array* defined = nullptr;
    if (percuda_list_to_arrays(nested.list.get(), &values, &defined, nullptr) != PERCUDA_OK) {
      mixed.push_back(&nested);
      continue;
    }
    Dense dense{ArrayHandle(values), ArrayHandle(defined)};
    results.push_back({nested.operand.array, std::move(dense), Fetched(values, defined)});
  }
  for (const Result& result : results) result.elements.write_to(aTHX_ result.target);
  for (const Nested* nested : mixed) write_mixed(aTHX_ nested->operand.array, nested->list.get());
}

percuda_value Arguments::convert_for_plain(pTHX_ std::size_t index) {
  SV* const sv = values_.all[index];
  const DataUse use = use_of(binding_, values_, index);
  const bool is_in_arguments = index < values_.argument_count && !binding_.facts->has_signature;
  if (is_transaction_ && is_in_arguments && !SvOK(sv) && DataUse::here(use.opened))
    fail("not supported: " + path_at(index).text() +
         " is undefined, and the kernel may put an array or a hash there");
  return data_.read_argument(aTHX_ sv, path_at(index), use);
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
  const percuda_value value = data_.read_argument(aTHX_ values_.all[index], path_at(index), DataUse::any());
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
