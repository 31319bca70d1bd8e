#include "src/emit/cpu_folds.hpp"

#include <fmt/core.h>

#include "src/analysis/divergence.hpp"
#include "src/emit/cpu_printer.hpp"
#include "src/emit/lane_expressions.hpp"
#include "src/ir/make.hpp"

namespace percuda::emit {

std::string name_of_cpu_fold(std::size_t number) { return fmt::format("pc_fold_{}", number); }

Emitted print_epilogue(const schedule::CpuReductions& reductions) {
  constexpr ir::VariableId earlier{0};
  constexpr ir::VariableId later{1};
  Emitted emitted = CpuPrinter(reductions.epilogue, {}, {}).print();
  for (std::size_t number = 0; number < reductions.folds.size(); ++number) {
    const schedule::Fold fold = reductions.folds[number];
    // The assignment tells the analysis that both vary.
    ir::Kernel pair{.variables = {{"earlier", fold.type}, {"later", fold.type}}};
    pair.body = {{{}, ir::Assign{later, ir::read(pair, earlier)}}};
    const ir::Divergence lanes(pair, pair.body, earlier);
    CExpressions scalars(pair);
    LaneExpressions vectors(pair, scalars, lanes, nullptr, false);
    emitted.text += fmt::format(
        "\nextern \"C\" pc::u64 {0}(pc::u64* strands, pc::u64 count) {{\n"
        "  const pc::Mask all = -1;\n"
        "  return pc::fold_strands<{1}>(strands, count, {2}, [&](const {3}& earlier, const {3}& later)\n"
        "      __attribute__((always_inline)) {{ return {4}; }});\n}}\n",
        name_of_cpu_fold(number), scalars.type(fold.type), scalars.expr(*fold.identity()),
        vectors.type(fold.type), vectors.expr(*fold(ir::read(pair, earlier), ir::read(pair, later)), "all"));
  }
  return emitted;
}

}  // namespace percuda::emit
