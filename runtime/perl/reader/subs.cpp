// Whole subs, and their signatures.

#include "runtime/perl/reader/reader.hpp"
#include "src/support/restore.hpp"

namespace percuda::perl::reader {
namespace {

using Parameters = std::vector<ast::Parameter>;

// Until the ops name them, all are placeholders.
Parameters placeholders(std::size_t count, std::size_t optional, char slurpy) {
  Parameters parameters(count, {.name = "$"});
  for (std::size_t at = count - optional; at < count; ++at) parameters[at].default_value = call_node("undef");
  if (slurpy != 0) parameters.push_back({.name = {slurpy}});
  return parameters;
}

// Beside the count of its operands, the test has flags only for `//=` and `||=`.
ExprPtr read_default(Reader& reader, const OP* test, const OP* value) {
  if (has_private(test, ~1U)) return refused(unsupported::conditional_default);
  return is(value, OP_STUB) ? call_node("undef") : read_expression(reader, value);
}

// One op checks the number of arguments, and one more for each parameter takes its own.
void read_parameter(Reader& reader, const OP* op, Parameters& parameters) {
  const OP* const own = inside_nulls(op);
  if (is(own, OP_ARGCHECK)) {
    const auto* counts = reinterpret_cast<const op_argcheck_aux*>(cUNOP_AUXx(own)->op_aux);
    parameters = placeholders(counts->params, counts->opt_params, counts->slurpy);
  } else if (is(own, OP_ARGDEFELEM)) {
    parameters.at(own->op_targ).default_value = read_default(reader, own, kids_of(own)[0]);
  } else if (is(own, OP_ARGELEM)) {
    for (const OP* kid : kids_of(own)) read_parameter(reader, kid, parameters);
    parameters.at(PTR2UV(cUNOP_AUXx(own)->op_aux)).name = reader.names.declare(own->op_targ);
  }
}

#if PERL_VERSION_GE(5, 44, 0)
// One op takes all the arguments, and a test for each optional parameter follows, in order.
std::optional<Parameters> read_multiparam(Reader& reader, const Ops& ops) {
  const auto* table = reinterpret_cast<const op_multiparam_aux*>(cUNOP_AUXx(ops[0])->op_aux);
  const std::size_t optional = table->n_positional - table->min_args;
  if (table->n_named > 0 || ops.size() != optional + 1) return std::nullopt;
  Parameters parameters = placeholders(table->n_positional, optional, table->slurpy);
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    if (at >= table->min_args && at < table->n_positional) {
      const OP* const test = inside_nulls(ops[at - table->min_args + 1]);
      if (!is(test, OP_PARAMTEST)) return std::nullopt;
      parameters[at].default_value = read_default(reader, test, kids_of(kids_of(test)[0])[0]);
    }
    const PADOFFSET index = at < table->n_positional ? table->param_padix[at] : table->slurpy_padix;
    if (index != 0) parameters[at].name = reader.names.declare(index);
  }
  return parameters;
}
#endif

// Nothing for a form that is not known here.
std::optional<Parameters> read_signature(Reader& reader, const OP* op) {
  Ops ops = sequence_in(op);
  std::erase_if(ops, is_idle);
#if PERL_VERSION_GE(5, 44, 0)
  if (!ops.empty() && is(ops[0], OP_MULTIPARAM)) return read_multiparam(reader, ops);
#endif
  if (ops.empty() || !is(ops[0], OP_ARGCHECK)) return std::nullopt;
  Parameters parameters;
  for (const OP* step : ops) read_parameter(reader, step, parameters);
  return parameters;
}

const COP* first_statement_in(const OP* op) {
  if (const COP* start = as_statement_start(op)) return start;
  for (const OP* kid : kids_of(op)) {
    if (const COP* start = first_statement_in(kid)) return start;
  }
  return nullptr;
}

ast::Sub read_body_of(Reader& reader, CV* code, std::string name) {
  const Restore statement(reader.statement, first_statement_in(CvROOT(code)));
  const Restore frame(reader.uses_frame, false);
  const Restore arguments(reader.names_arguments, false);
  const Restore topic(reader.has_outer_topic, false);
  const std::size_t known = reader.names.mark();
  ast::Sub sub{.span = syntax::on_line(line_at(reader)), .name = std::move(name)};
  if (CvPROTO(code)) sub.prototype = std::string(CvPROTO(code), CvPROTOLEN(code));
  if (CvLVALUE(code)) sub.attributes.push_back({.name = "lvalue"});

  // Any hook of ours is a later kid of the root.
  const OP* const body = kids_of(CvROOT(code))[0];
  Ops ops = is(body, OP_LINESEQ) ? sequence_in(body) : Ops{body};
  const auto signature = std::ranges::find_if(ops, [](const OP* op) { return was(op, OP_ARGCHECK); });
  if (signature != ops.end()) sub.signature = read_signature(reader, *signature);
  if (signature != ops.end() && !sub.signature) {
    sub.body = block_of(line_at(reader), ast::ExprStmt{refused(unsupported::signature)});
  } else {
    if (sub.signature) ops.erase(signature);
    sub.body = read_statements(reader, ops);
  }
  reader.names.forget(known);
  return sub;
}

ast::Sub read_constant_sub(Reader& reader, CV* code) {
  auto* const value = static_cast<SV*>(CvXSUBANY(code).any_ptr);
  ExprPtr values = !value                      ? node(ast::List{})
                   : SvTYPE(value) == SVt_PVAV ? read_constant_list(reader, reinterpret_cast<AV*>(value), 0)
                                               : read_constant(reader, value);
  return {.span = syntax::on_line(1), .prototype = "", .body = block_of(1, ast::ExprStmt{values})};
}

}  // namespace

ast::SubPtr read_inner_sub(Reader& reader, CV* code, std::string name) {
  reader.names.enter(code);
  ast::SubPtr sub = std::make_shared<ast::Sub>(read_body_of(reader, code, std::move(name)));
  reader.names.leave();
  return sub;
}

void begin_at(Reader& reader, const COP* start) {
  dTHX;
  reader.statement = start;
  reader.pragmas = pragmas_at(start);
  reader.reading.sub.file = CopFILE(start);
  reader.reading.sub.first_line = line_at(reader);
  if (CopSTASHPV(start)) reader.reading.package = CopSTASHPV(start);
  set_pragmas(reader.reading.sub, reader.pragmas);
}

Reading read_sub(CV* code, bool may_call_perl) {
  const FullName full = name_of(code);
  Reading reading{.package = full.package};
  Reader reader{.reading = reading, .names = {code, true, reading}, .may_call_perl = may_call_perl};
  if (CvISXSUB(code)) {
    reading.sub.file = "(constant " + full.name + ")";
    reading.sub.tree = std::make_shared<ast::Sub>(read_constant_sub(reader, code));
    return reading;
  }
  reading.sub.file = CvFILE(code);
  if (const COP* start = first_statement_in(CvROOT(code))) begin_at(reader, start);
  reading.sub.tree = std::make_shared<ast::Sub>(read_body_of(reader, code, CvANON(code) ? "" : full.name));
  return reading;
}

}  // namespace percuda::perl::reader
