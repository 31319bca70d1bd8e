# Objects that go into a kernel and come out of it.

## no critic (Modules::ProhibitMultiplePackages)
use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like);

use PerCUDA;

package Point {
    sub new   ($class, $at) { return bless { at => $at }, $class }
    sub where ($self)       { return $self->{at} }
    sub moved ($self, $by)  { return ref($self)->new($self->where + $by) }
}

package Mirrored {
    use parent -norequire, 'Point';
    sub where ($self) { return -$self->SUPER::where() }
}

package Shown {
    use parent -norequire, 'Point';
    use overload q{""} => sub (@) { 'shown' };
}

package Proxy {
    use parent -norequire, 'Point';
    use overload '@{}' => sub (@) { [] };
}

sub move_all :Kernel ($points, $by) { return map { $_->moved($by) } @$points }
sub mirror :Kernel ($point) { bless $point, 'Mirrored'; return scalar keys %$point }
sub where_is :Kernel ($point) { return $point->where }

my @moved = move_all([ Point->new(1), Mirrored->new(2) ], 10);
is_deeply [ map { ref } @moved ], [qw(Point Mirrored)], 'new objects have their classes';
is_deeply [ map { +{%$_} } @moved ], [ { at => 11 }, { at => 8 } ], 'and only their own keys';

my $point = Point->new(5);
is mirror($point), 1,          'a class is no key';
is ref $point,     'Mirrored', 'blessing reaches the caller';

is where_is(Point->new(3)), 3, 'a method is found';
{
    no warnings qw(redefine once);    ## no critic (TestingAndDebugging::ProhibitNoWarnings)
    local *Point::where = sub ($self) { return 100 + $self->{at} };
    is where_is(Point->new(3)), 103, 'and found again when it has been replaced';
}

is where_is(Shown->new(4)), 4, 'a class may have overloading';
dies_like { where_is(Proxy->new(4)) } qr/not[ ]supported: .* Proxy/x, 'but not of dereferencing';

done_testing;
