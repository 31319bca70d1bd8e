# args: steps=100
# A weight on a spring, with vectors that are hashes and methods that make new ones.
use v5.36;
use PerCUDA;

package Vector {
    sub new    ($class, $x, $y) { return bless { x => $x, y => $y }, $class }
    sub plus   ($self, $other)  { return Vector->new($self->{x} + $other->{x}, $self->{y} + $other->{y}) }
    sub scaled ($self, $factor) { return Vector->new($self->{x} * $factor, $self->{y} * $factor) }
    sub size   ($self)          { return sqrt $self->{x} * $self->{x} + $self->{y} * $self->{y} }
}

sub spring :Kernel ($steps) {
    my ($place, $speed) = (Vector->new(1.5, 0.25), Vector->new(0.125, 0.5));
    for (1 .. $steps) {
        $speed = $speed->plus($place->scaled(0.01 * (1 - $place->size)));
        $place = $place->plus($speed->scaled(0.01));
    }
    return $place->size;
}
