# args: steps=100
# An orbit of complex numbers that are arrays with overloaded operators.
use v5.36;
use PerCUDA;

package Complex {
    use overload
      q{+} => sub ($p, $q, $) { Complex->new($p->[0] + $q->[0], $p->[1] + $q->[1]) },
      q{*} => sub ($p, $q, $) { Complex->new($p->[0] * $q->[0] - $p->[1] * $q->[1], $p->[0] * $q->[1] + $p->[1] * $q->[0]) };
    sub new ($class, $real, $imaginary) { return bless [ $real, $imaginary ], $class }
}

sub julia_orbit :Kernel ($steps) {
    my ($z, $c, $sum) = (Complex->new(0.1, 0.1), Complex->new(-0.12, 0.74), Complex->new(0.5, 0.5));
    for (1 .. $steps) {
        $z = $z * $z + $c;
        $sum += $z;
    }
    return $sum->[0];
}
