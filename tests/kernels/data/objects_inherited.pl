# args: sizes=[1,2.5,3,4]
# A method is found by the class of each object, through @ISA, `use parent` and SUPER.
## no critic (Modules::ProhibitMultiplePackages, ClassHierarchies::ProhibitExplicitISA)
use v5.36;
use PerCUDA;

package Shape {
    sub new ($class, %fields) { return bless {%fields}, $class }
    sub area ($self)          { return 0 }
    sub describe ($self)      { return lc(ref $self) . ':' . $self->area }
}

package Square {
    use parent -norequire, 'Shape';
    sub area ($self) { return $self->{size}**2 }
}

package Cube {
    our @ISA = qw(Square);
    sub area ($self) { return 6 * $self->SUPER::area() }
}

sub shapes :Kernel ($sizes) {
    my @shapes = map { (Shape->new, Square->new(size => $_), Cube->new(size => $_)) } @$sizes;
    my $total  = 0;
    $total += $_->area for @shapes;
    return ($total, map { $_->describe } @shapes[ 0 .. 5 ]);
}
