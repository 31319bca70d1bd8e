#include "src/schedule/lay_out.hpp"

#include "src/schedule/skeleton_builder.hpp"

namespace percuda::schedule {
namespace skeleton {
namespace {

class StripBuilder final : Builder {
 public:
  explicit StripBuilder(const Scheduled& scheduled) : Builder(scheduled) {}

  Skeleton build() && {
    Steps cells = along(axes() - 1, schedule().columns, as_written());
    if (axes() > 1) cells = along(axes() - 2, schedule().rows, std::move(cells));
    result().steps = start(axes() > 2 ? axes() - 2 : 0);
    append(result().steps, std::move(cells));
    return std::move(result());
  }

 private:
  Steps along(std::size_t axis, int cells, Steps body) {
    const VariableId corner = variable_like(counter(axis), "_corner");
    const VariableId within = variable_like(counter(axis), "_within");
    body.insert(body.begin(), let(counter(axis), read(corner) + read(within)));
    return {let(corner, block(axis) * cells),
            {Repeat{within, least(extent(axis) - read(corner), cells), std::nullopt, std::move(body)}}};
  }
};

}  // namespace
}  // namespace skeleton

skeleton::Skeleton lay_out(const Scheduled& scheduled) {
  const Schedule::Kind kind = scheduled.schedule.kind;
  skeleton::Skeleton result = kind == Schedule::Kind::Tiles   ? skeleton::lay_out_tiles(scheduled)
                              : kind == Schedule::Kind::Walks ? skeleton::lay_out_walks(scheduled)
                                                              : skeleton::StripBuilder(scheduled).build();
  skeleton::verify(result);
  return result;
}

}  // namespace percuda::schedule
