#include "runtime/perl/glue/host.hpp"

#include "runtime/api/perl_host.hpp"
#include "runtime/perl/glue/classes.hpp"
#include "runtime/perl/glue/failure.hpp"
#include "runtime/perl/glue/lookup.hpp"

namespace percuda::perl {

struct Compilation::Question {
  std::size_t scope;
  std::string name;
  reader::Home home;
  bool is_grid;
  Found answer;
};

namespace {

// A name that the ops do not have is in text: in a kernel's, or in an attribute.
reader::Home home_in(const reader::Reading& reading, std::string_view name) {
  if (const auto known = reading.homes.find(name); known != reading.homes.end()) return known->second;
  const std::string bare(name.substr(1));
  if (name == "$," || name == "$\\" || name == "$\"" || name == "$@")
    return reader::QualifiedName{"main::" + bare};
  const bool is_word = !bare.empty() && bare != "_" && (isIDFIRST_A(bare[0]) || bare[0] == ':');
  if (!is_word || name.find(' ') != std::string_view::npos) return {};
  if (name[0] == '$' && !reading.sub.tree && (bare == "x" || bare == "y" || bare == "z"))
    return reader::QualifiedName{"PerCUDA::" + bare};
  return reader::QualifiedName{bare.find("::") == std::string::npos ? reading.package + "::" + bare : bare};
}

// Answers the compiler, and reads each sub as it is first asked for.
class RunningProgram final : public PerlHost {
 public:
  RunningProgram(const KernelSource& source, std::vector<Compilation::Question>& questions)
      : source_(source), questions_(questions), lookup_(source.code, source.pad, source.guests.subs) {}

  HostSub kernel() override {
    return readings
        .emplace_back(source_.read ? source_.read() : reader::read_sub(source_.code, source_.takes_calls))
        .sub;
  }

  std::optional<std::string> options() const override { return source_.options; }

  HostAnswer look_up(HostScope scope, std::string_view name, bool is_grid) override {
    dTHX;
    const auto number = static_cast<std::size_t>(scope);
    const reader::Home home = home_in(readings[number], name);
    const Found found = lookup_.find(aTHX_ number, name, home, is_grid);
    questions_.push_back({number, std::string(name), home, is_grid, found});
    switch (found.kind) {
      case Found::Kind::Nothing: return {};
      case Found::Kind::Variable: return HostVariable{found.number};
      case Found::Kind::Axis: return HostGridAxis{static_cast<int>(found.number)};
      case Found::Kind::Function: return HostLibraryFunction{found.function};
      case Found::Kind::Sub:
      case Found::Kind::Constant: break;
    }
    if (found.number == readings.size())
      readings.emplace_back(reader::read_sub(lookup_.code_of(found.number), source_.takes_calls)).sub.scope =
          HostScope{found.number};
    return readings[found.number].sub;
  }

  std::vector<std::string> classes_with(const std::string& method) override {
    dTHX;
    return classes_with_method(aTHX_ method, readings[0].sub.file);
  }

  std::string package_of(HostScope scope) override {
    return readings[static_cast<std::size_t>(scope)].package;
  }

  HostOffer offer() const override {
    return {source_.guests.subs.size(), source_.guests.classes, source_.takes_calls};
  }

  std::vector<reader::Reading> readings;  // For each scope.

 private:
  const KernelSource& source_;
  std::vector<Compilation::Question>& questions_;
  Lookup lookup_;
};

std::span<const std::size_t> numbers_of(const percuda_kernel* kernel, decltype(percuda_kernel_retval) list) {
  std::size_t count = 0;
  const std::size_t* first = list(kernel, &count);
  return {first, count};
}

// Nothing is known of a text but what the compiler says.
std::shared_ptr<DataFacts> data_facts(pTHX_ KernelFacts known, std::span<const reader::Reading> readings) {
  const ast::Sub* const own = readings[0].sub.tree.get();
  auto facts = std::make_shared<DataFacts>(
      DataFacts{.uses = std::move(known.uses.inputs),
                .has_signature = own && own->signature,
                .keeps_using_arguments = known.keeps_using_arguments,
                .assigns = known.uses.assigns,
                .prints = known.uses.prints,
                .warns = !own || std::ranges::any_of(readings, &reader::Reading::warns),
                .seeds_afresh = std::ranges::any_of(readings, &reader::Reading::seeds_afresh),
                .statements = known.statements,
                .calls_code = known.uses.calls_code,
                .minds_classes = known.uses.minds_classes,
                .takes_opaque = known.uses.takes_opaque});
  for (std::string& key : known.uses.keys) facts->fields.push_back(field_named(aTHX_ std::move(key)));
  return facts;
}

void describe_kernel(Binding& binding) {
  const percuda_kernel* const kernel = binding.kernel.get();
  binding.is_plain = percuda_kernel_is_plain(kernel);
  binding.uses_rand = percuda_kernel_uses_rand(kernel);
  binding.reads_strings = percuda_kernel_reads_strings(kernel);
  binding.retval = numbers_of(kernel, percuda_kernel_retval);
  for (std::size_t index = 0; index < percuda_kernel_parameter_count(kernel); ++index) {
    percuda_parameter parameter{.struct_size = sizeof(percuda_parameter)};
    check(percuda_kernel_parameter, kernel, index, &parameter);
    binding.parameters.push_back(
        {std::string("$") + parameter.name, parameter.type, parameter.rank, parameter.written});
  }
}

}  // namespace

Compilation::Compilation(pTHX_ const KernelSource& source)
    : dowarn_(PL_dowarn), identity_(identity_of(source.code)) {
  RunningProgram program(source, questions_);
  percuda_kernel* kernel = nullptr;
  percuda_error* error = nullptr;
  KernelFacts facts;
  if (percuda_private_kernel_from_perl(program, &kernel, facts, &error) != PERCUDA_OK) fail_with(error);
  kernel_.reset(kernel, percuda_kernel_free);
  const HostSub& own = program.readings[0].sub;
  place_ = own.file + ":" + std::to_string(own.first_line);
  has_last_default_ = own.tree && own.tree->signature && !own.tree->signature->empty() &&
                      own.tree->signature->back().default_value;
  if (percuda_kernel_is_plain(kernel)) facts_ = data_facts(aTHX_ std::move(facts), program.readings);
  for (reader::Reading& reading : program.readings) declared_.push_back(std::move(reading.declared));
}

Compilation::~Compilation() = default;

std::optional<Binding> Compilation::bind(pTHX_ const KernelSource& source, bool is_new) const {
  if (identity_of(source.code) != identity_ || PL_dowarn != dowarn_) return std::nullopt;
  Lookup lookup(source.code, source.pad, source.guests.subs);
  for (const Question& question : questions_) {
    const Found found = lookup.find(aTHX_ question.scope, question.name, question.home, question.is_grid);
    if (found != question.answer || (found.kind == Found::Kind::Constant && !is_new)) return std::nullopt;
  }

  Binding binding{.kernel = kernel_,
                  .has_last_default = has_last_default_,
                  .facts = facts_,
                  .place = place_,
                  .helpers = std::move(lookup.helpers),
                  .dowarn = dowarn_,
                  .guests = source.guests,
                  .takes_calls = source.takes_calls};
  describe_kernel(binding);
  for (const std::size_t number : numbers_of(kernel_.get(), percuda_kernel_variables))
    binding.variables.push_back(std::move(lookup.variables[number]));
  // A named sub inside another shares the variables of that one's first run.
  for (std::size_t scope = 0; scope < declared_.size(); ++scope) {
    for (const PADOFFSET index : declared_[scope]) {
      const auto shared =
          std::ranges::find(binding.variables, lookup.in_pad(scope, index),
                            [](const Binding::Variable& variable) { return variable.home.get(); });
      if (shared == binding.variables.end()) continue;
      throw Failure{place_ + ": error: not supported: a named sub that uses " + shared->name +
                        " of the code around it\nhelp: declare that sub with `my sub`\n",
                    true};
    }
  }
  return binding;
}

Binding Compilations::bind(pTHX_ const KernelSource& source) {
  constexpr std::size_t most_known = 64;
  std::vector<U32> identities(source.guests.subs.size());
  std::ranges::transform(source.guests.subs, identities.begin(), identity_of);
  if (known_.size() > most_known) known_.clear();
  std::unique_ptr<Compilation>& compilation = known_[{identities, source.guests.classes, source.takes_calls}];
  if (std::optional<Binding> bound = compilation ? compilation->bind(aTHX_ source, false) : std::nullopt)
    return std::move(*bound);
  ++count_;
  compilation = std::make_unique<Compilation>(aTHX_ source);
  return compilation->bind(aTHX_ source, true).value();
}

bool is_refusal(percuda_status status, const KernelSource& source) {
  if (status == PERCUDA_ERROR_UNKNOWN_NAME) return source.code != nullptr;
  return status != PERCUDA_ERROR_OPTION && status != PERCUDA_ERROR_MEMORY && status != PERCUDA_ERROR_INTERNAL;
}

}  // namespace percuda::perl
