#include "runtime/perl/glue/write_checks.hpp"

#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/write_data.hpp"

namespace percuda::perl {
namespace {

// A store in one of its Rows does not count.
bool may_be_written(const Original& original) {
  if (DataUse::here(original.use.stored | original.use.moved)) return true;
  return original.rows.empty() ? is_changed(original) : std::get<runtime::ListPtr>(original.value)->changed;
}

template <class Test>
bool has_element(pTHX_ SV* body, const Test& test) {
  if (SvTYPE(body) == SVt_PVAV) return std::ranges::any_of(elements_of(reinterpret_cast<AV*>(body)), test);
  bool found = false;
  if (SvTYPE(body) == SVt_PVHV)
    for_each_entry(aTHX_ reinterpret_cast<HV*>(body), [&](HE* entry) { found |= test(HeVAL(entry)); });
  return found;
}

bool has_one_of(pTHX_ const Original& original, const std::vector<SV*>& sorted) {
  if (sorted.empty()) return false;
  const auto has_one = [&](const HeldSv& body) {
    return has_element(aTHX_ body.get(),
                       [&](SV* element) { return std::ranges::binary_search(sorted, element); });
  };
  return has_one(original.body) || std::ranges::any_of(original.rows, has_one);
}

// Perl keeps no count of these: what is on its stacks, and in the @_ of each running sub.
std::vector<SV*> scalars_in_use(pTHX) {
  std::vector<SV*> scalars(PL_stack_base + 1, PL_stack_sp + 1);
  const auto add = [&](AV* array) {
    if (array) std::ranges::copy(elements_of(array), std::back_inserter(scalars));
  };
  add(GvAV(PL_defgv));
  for (const PERL_SI* stack = PL_curstackinfo; stack; stack = stack->si_prev) {
    if (stack != PL_curstackinfo) add(stack->si_stack);
    for (const PERL_CONTEXT& frame : std::span(stack->si_cxstack, stack->si_cxix + 1)) {
      if (CxTYPE(&frame) == CXt_SUB && CxHASARGS(&frame)) add(frame.blk_sub.savearray);
    }
  }
  std::erase(scalars, nullptr);
  std::ranges::sort(scalars);
  return scalars;
}

// Whether the value is the reference that the scalar has.
bool is_same_reference(const DataReader& given, SV* scalar, const Argument& value) {
  const auto is_it = [&](const auto* container) {
    return container && (*container)->tag != 0 &&
           given.body_of((*container)->tag, (*container)->row) == SvRV(scalar);
  };
  return is_it(std::get_if<runtime::ListPtr>(&value)) || is_it(std::get_if<runtime::HashPtr>(&value));
}

bool drops_reference(pTHX_ const DataReader& given, const Original& original) {
  if (!original.rows.empty()) return std::get<runtime::ListPtr>(original.value)->changed;
  const auto is_reference = [](SV* element) { return element && SvROK(element); };
  if (DataUse::here(original.use.moved)) return has_element(aTHX_ original.body.get(), is_reference);
  if (const auto* hash = std::get_if<runtime::HashPtr>(&original.value)) {
    return std::ranges::any_of((*hash)->entries, [&](const auto& entry) {
      SV* const old = value_under(reinterpret_cast<HV*>(original.body.get()), field_named(aTHX_ entry.first));
      return is_reference(old) && !is_same_reference(given, old, entry.second);
    });
  }
  const auto* items = std::get_if<std::vector<Argument>>(&std::get<runtime::ListPtr>(original.value)->items);
  const std::span<SV*> elements = elements_of(reinterpret_cast<AV*>(original.body.get()));
  for (std::size_t index = 0; index < elements.size(); ++index) {
    if (!is_reference(elements[index])) continue;
    if (!items || index >= items->size() || !is_same_reference(given, elements[index], (*items)[index]))
      return true;
  }
  return false;
}

bool leads_to_destructor(pTHX_ SV* body) {
  constexpr std::string_view destructor = "DESTROY";
  std::vector<SV*> waiting{body};
  std::unordered_set<const SV*> shared;
  const auto follow = [&](SV* element) {
    if (element && SvROK(element) && (!may_be_shared(element) || shared.insert(SvRV(element)).second))
      waiting.push_back(SvRV(element));
    return false;
  };
  while (!waiting.empty()) {
    SV* const next = waiting.back();
    waiting.pop_back();
    if (SvOBJECT(next) && gv_fetchmeth_pvn(SvSTASH(next), destructor.data(), destructor.size(), -1, 0))
      return true;
    has_element(aTHX_ next, follow);
  }
  return false;
}

}  // namespace

void check_writable(const DataReader& given) {
  for (const Original& original : given.originals()) {
    if (original.has_read_only_part && is_changed(original))
      fail("the kernel changes " + original.root->text() + ", which is read-only, or has a part that is");
    if (original.shares_an_element && is_changed(original))
      fail("alias: the kernel changes " + original.root->text() +
               ", which has an element that is in several places",
           "pass a copy");
  }
}

void check_outer_aliases(const DataReader& given, std::span<const OuterScalar> variables,
                         std::span<SV* const> arguments) {
  for (const OuterScalar& variable : variables) {
    const Original* const holder = given.holder_of(variable.scalar);
    const bool has_other_name = std::ranges::count(variables, variable.scalar, &OuterScalar::scalar) > 1 ||
                                std::ranges::count(arguments, variable.scalar) > 0;
    if (holder ? variable.is_assigned || may_be_written(*holder) : variable.is_assigned && has_other_name) {
      fail("alias: " + std::string(variable.name) + " is another name for " +
               (holder ? "an element of " + holder->root->text() : "a variable or an argument") +
               ", and the kernel changes one of them",
           "use a copy");
    }
  }
}

void check_argument_aliases(pTHX_ const DataReader& given, std::vector<SV*> arguments) {
  if (arguments.empty()) return;
  std::ranges::sort(arguments);
  for (const Original& original : given.originals()) {
    if (!is_changed(original) || !has_one_of(aTHX_ original, arguments)) continue;
    fail("alias: the kernel changes " + original.root->text() + ", which has an element that is in @_ too",
         "copy the arguments first, with a signature or `my (...) = @_`");
  }
}

void check_moves(pTHX_ const DataReader& given) {
  std::optional<std::vector<SV*>> in_use;
  for (const Original& original : given.originals()) {
    if (!DataUse::here(original.use.moved)) continue;
    if (!in_use) in_use = scalars_in_use(aTHX);
    if (original.has_held_element || (is_changed(original) && has_one_of(aTHX_ original, *in_use)))
      fail("alias: the kernel may move elements of " + original.root->text() +
           ", and one of them is in use elsewhere");
  }
}

void check_match_positions(const DataReader& given, std::span<const OuterScalar> variables) {
  const auto is_in_doubt = [](const Original& original) {
    return original.has_match_position && may_be_written(original);
  };
  const auto is_reset = [](const OuterScalar& variable) {
    return variable.is_assigned && has_match_position(variable.scalar);
  };
  if (std::ranges::any_of(given.originals(), is_in_doubt) || std::ranges::any_of(variables, is_reset))
    fail("not supported: the kernel may store to a string that a match is going through");
}

void check_lifetimes(pTHX_ const DataReader& given, std::span<const OuterScalar> variables) {
  // The kernel may not have looked inside what it drops.
  const auto matters = [&](SV* dropped) {
    return given.minds_lifetimes() || leads_to_destructor(aTHX_ dropped);
  };
  for (const OuterScalar& variable : variables) {
    if (variable.is_assigned && SvROK(variable.scalar) && matters(SvRV(variable.scalar)))
      fail("not supported: the kernel may drop the reference in " + std::string(variable.name) +
           ", beside objects or weak references");
  }
  const auto is_weak = [](SV* element) { return element && SvWEAKREF(element); };
  for (const Original& original : given.originals()) {
    SV* const body = original.body.get();
    // A store of the very same reference would make it strong.
    const bool may_replace_weak =
        given.minds_lifetimes() && DataUse::here(original.use.stored) && has_element(aTHX_ body, is_weak);
    if (may_replace_weak || (is_changed(original) && drops_reference(aTHX_ given, original) && matters(body)))
      fail("not supported: the kernel drops a reference in " + original.root->text() +
           ", beside objects or weak references");
  }
}

}  // namespace percuda::perl
