#pragma once

namespace percuda::mpi {

// For percudac's start. If this process is a rank other than 0, runs shares until the leader exits, and
// returns true.
bool serve_if_not_leading();

}  // namespace percuda::mpi
