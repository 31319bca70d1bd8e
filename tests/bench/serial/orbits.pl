# args: steps=10
# Five bodies under gravity, as records.
use v5.36;
use PerCUDA;

sub orbits :Kernel ($steps) {
    my @bodies = { x => 0, y => 0, z => 0, vx => 0, vy => 0, vz => 0, mass => 40 };
    push @bodies, map { +{ x => 5 * $_, y => 0, z => $_ / 8, vx => 0, vy => sqrt(8 / $_), vz => 0, mass => 0.04 / $_ } } 1 .. 4;
    my $dt = 0.01;
    for (1 .. $steps) {
        for my $i (0 .. $#bodies) {
            my $p = $bodies[$i];
            for my $j ($i + 1 .. $#bodies) {
                my $q = $bodies[$j];
                my ($dx, $dy, $dz) = ($p->{x} - $q->{x}, $p->{y} - $q->{y}, $p->{z} - $q->{z});
                my $squared = $dx * $dx + $dy * $dy + $dz * $dz;
                my $pull    = $dt / ($squared * sqrt $squared);
                $p->{vx} -= $dx * $q->{mass} * $pull;
                $p->{vy} -= $dy * $q->{mass} * $pull;
                $p->{vz} -= $dz * $q->{mass} * $pull;
                $q->{vx} += $dx * $p->{mass} * $pull;
                $q->{vy} += $dy * $p->{mass} * $pull;
                $q->{vz} += $dz * $p->{mass} * $pull;
            }
        }
        for my $body (@bodies) {
            $body->{x} += $dt * $body->{vx};
            $body->{y} += $dt * $body->{vy};
            $body->{z} += $dt * $body->{vz};
        }
    }
    return $bodies[1]{x};
}
