// What to call the ops that the compiler has nothing for.

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

// Perl numbers related ops in a row.
struct RefusalRow {
  unsigned first;
  unsigned last;
  unsupported::Construct construct;
};

constexpr auto refusal_rows = std::to_array<RefusalRow>({
    {OP_MATCH, OP_QR, unsupported::regex},
    {OP_REGCMAYBE, OP_REGCOMP, unsupported::regex},
    {OP_POS, OP_POS, unsupported::regex},
    {OP_SUBST, OP_SUBSTCONT, unsupported::substitution},

    {OP_BACKTICK, OP_BACKTICK, unsupported::command},
    {OP_GLOB, OP_RCATLINE, unsupported::readline},
    {OP_FTRREAD, OP_FTBINARY, unsupported::file_test},
    {OP_ENTERWRITE, OP_LEAVEWRITE, unsupported::format},
    {OP_GV, OP_GELEM, unsupported::glob},
    {OP_RV2GV, OP_RV2GV, unsupported::glob},
    {OP_RV2CV, OP_RV2CV, unsupported::sub_as_operand},
    {OP_PADCV, OP_PADCV, unsupported::state_sub},
    {OP_KVASLICE, OP_KVASLICE, unsupported::index_value_slice},
    {OP_KVHSLICE, OP_KVHSLICE, unsupported::index_value_slice},
    {OP_SBIT_AND, OP_SBIT_OR, unsupported::string_bit_operator},
    {OP_SCOMPLEMENT, OP_SCOMPLEMENT, unsupported::string_bit_operator},
    {OP_SMARTMATCH, OP_SMARTMATCH, unsupported::smartmatch},
    {OP_HINTSEVAL, OP_LEAVEEVAL, unsupported::eval},
    {OP_DOFILE, OP_DOFILE, unsupported::do_file},
    {OP_GOTO, OP_GOTO, unsupported::go_to},
    {OP_ENTERGIVEN, OP_CONTINUE, unsupported::given_when},
    {OP_PUSHDEFER, OP_PUSHDEFER, unsupported::deferred_block},
    {OP_REFASSIGN, OP_LVAVREF, unsupported::reference_alias},
});

}  // namespace

ExprPtr refuse_op(const OP* op) {
  for (const RefusalRow& row : refusal_rows) {
    if (op->op_type >= row.first && op->op_type <= row.last) return refused(row.construct);
  }
  // Perl's own messages call a function by its name, and anything else by a few words.
  dTHX;
  const std::string words = OP_DESC(const_cast<OP*>(op));
  const bool is_name = words.find(' ') == std::string::npos;
  return refused({is_name ? "`" + words + "`" : "perl's " + words, unsupported::in_the_caller});
}

}  // namespace percuda::perl::reader
