#include "runtime/perl/glue/from_perl.hpp"

#include "runtime/perl/glue/scalars.hpp"

namespace percuda::perl {
namespace {

// Tries one element type after another. A type that is too narrow mostly shows in the first few elements.
class NestedReader {
 public:
  NestedReader(pTHX_ const Operand& operand, Sharing& sharing)
      : operand_(operand), sharing_(sharing), rows_(aTHX_ operand, sharing) {}

  Dense read(pTHX) {
    ArrayHandle values = starts_with_fraction() ? nullptr : read_as<std::int64_t>(aTHX_ PERCUDA_INT64);
    if (values) return {std::move(values), std::move(defined_)};
    values = read_as<double>(aTHX_ PERCUDA_FLOAT64);
    if (needs_wide_integers_) {
      if (ArrayHandle exact = read_as<Int128>(aTHX_ PERCUDA_INT128)) values = std::move(exact);
    }
    return {std::move(values), std::move(defined_)};
  }

  void refuse_undef() const {
    if (first_undef_) fail(name_of(*first_undef_) + " is uninitialized, and a typed array cannot hold undef");
  }

 private:
  bool starts_with_fraction() const {
    const SV* first = rows_.shape().back() > 0 ? elements_of(rows_.rows().front()).front() : nullptr;
    return first && SvNOK(first) && !SvIOK(first);
  }

  // Null if an element does not suit the type.
  template <class Element>
  ArrayHandle read_as(pTHX_ percuda_type type) {
    ArrayHandle values = zeros(type, rows_.shape());
    auto* const first = host_elements<Element>(values.get(), PERCUDA_OVERWRITE);
    Element* next = first;
    for (AV* array : rows_.rows()) {
      const std::span<SV*> row = elements_of(array);
      for (std::size_t index = 0; index < row.size(); ++index, ++next) {
        prefetch_ahead(row, index);
        if (is_ordinary(row[index]) && read_number_quickly(row[index], *next)) continue;
        if (!narrow(read_slowly(aTHX_ row[index], next - first), *next)) return {};
      }
    }
    return values;
  }

  percuda_value read_slowly(pTHX_ SV* element, std::size_t index) {
    if (element) check_element(element, index);
    const std::optional<percuda_value> value = scalar_value(aTHX_ element);
    if (!value) fail(name_of(index) + " is " + describe(aTHX_ element) + ", where a number belongs");
    if (value->kind != PERCUDA_VALUE_UNDEF) return *value;
    note_undef(index);
    return {PERCUDA_VALUE_INTEGER, {.integer = 0}};
  }

  void check_element(SV* element, std::size_t index) {
    if (has_active_magic(element)) fail(name_of(index) + " is tied or magical");
    if (AV* inner = array_behind(element)) rows_.refuse_inner_array(inner, index);
    if (operand_.written && SvREADONLY(element)) {
      fail("the kernel writes " + name_of(index) + ", which is read-only");
    }
    if (SvREFCNT(element) > 1 && !SvREADONLY(element)) sharing_.note(element, operand_, index);
  }

  void note_undef(std::size_t index) {
    if (!defined_) {
      defined_ = zeros(PERCUDA_UINT8, rows_.shape());
      defined_flags_ = host_elements<std::uint8_t>(defined_.get(), PERCUDA_OVERWRITE);
      std::fill_n(defined_flags_, percuda_array_size(defined_.get()), 1);
      first_undef_ = index;
    }
    defined_flags_[index] = 0;
  }

  static Int128 integer_of(const percuda_value& value) {
    return value.kind == PERCUDA_VALUE_INTEGER ? Int128{value.as.integer} : Int128{value.as.unsigned_integer};
  }

  static bool narrow(const percuda_value& value, std::int64_t& result) {
    if (value.kind != PERCUDA_VALUE_INTEGER) return false;
    result = value.as.integer;
    return true;
  }

  bool narrow(const percuda_value& value, double& result) {
    const bool is_real = value.kind == PERCUDA_VALUE_REAL;
    result = is_real ? value.as.real : static_cast<double>(integer_of(value));
    if (!is_real && std::fabs(result) >= 0x1p53) needs_wide_integers_ = true;
    return true;
  }

  // A whole double beside an integer of many digits counts as an integer, so that none of them is lost.
  bool narrow(const percuda_value& value, Int128& result) const {
    if (value.kind != PERCUDA_VALUE_REAL) {
      result = integer_of(value);
      return true;
    }
    const double real = value.as.real;
    if (std::isnan(real) || real < -0x1p63 || real >= 0x1p64) return false;
    result = static_cast<Int128>(real);
    return operand_.truncated || real == std::trunc(real);
  }

  std::string name_of(std::size_t index) const { return rows_.name_at(rows_.shape().size(), index); }

  const Operand& operand_;
  Sharing& sharing_;
  Rows rows_;
  bool needs_wide_integers_ = false;
  ArrayHandle defined_;
  std::uint8_t* defined_flags_ = nullptr;
  std::optional<std::size_t> first_undef_;
};

// At any depth.
template <class Test>
bool any_element(AV* array, const Test& test) {
  std::vector<AV*> rows{array};
  std::unordered_set<AV*> seen{array};
  while (!rows.empty()) {
    AV* const row = rows.back();
    rows.pop_back();
    for (SV* element : elements_of(row)) {
      if (!element) continue;
      if (test(element)) return true;
      AV* const inner = array_behind(element);
      if (inner && seen.insert(inner).second) rows.push_back(inner);
    }
  }
  return false;
}

}  // namespace

Dense read_nested(pTHX_ const Operand& operand, Sharing& sharing) {
  return NestedReader(aTHX_ operand, sharing).read(aTHX);
}

bool holds_other_data(pTHX_ AV* array, bool spelling_matters) {
  return any_element(array, [&](SV* element) {
    if (SvROK(element)) return SvTYPE(SvRV(element)) == SVt_PVHV;
    return SvPOK(element) && (spelling_matters || !scalar_value(aTHX_ element));
  });
}

bool holds_true_zero(pTHX_ AV* array) {
  return any_element(array, [&](SV* element) {
    return SvPOK(element) && SvCUR(element) > 1 && scalar_value(aTHX_ element) &&
           my_atof(SvPVX(element)) == 0;
  });
}

ArrayHandle read_typed(pTHX_ AV* array, percuda_type type) {
  const Operand operand{.array = array, .name = "$data", .truncated = is_integer_type(type)};
  Sharing sharing;
  NestedReader reader(aTHX_ operand, sharing);
  ArrayHandle values = reader.read(aTHX).values;
  reader.refuse_undef();
  return percuda_array_type(values.get()) == type ? std::move(values) : copy_of(values.get(), type);
}

}  // namespace percuda::perl
