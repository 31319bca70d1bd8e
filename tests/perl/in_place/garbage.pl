## no critic (ProhibitExcessMainComplexity, ProhibitMultiplePackages, ProhibitMutatingListFunctions)
# Arrays, hashes and objects that are made and dropped in hot loops. Each destructor must run when it does in perl.

use v5.36;

use List::Util   qw(sum);
use Scalar::Util qw(weaken);

my @log;

package Plain {
    sub new  ($class, $value) { return bless { value => $value }, $class }
    sub plus ($self, $other)  { return Plain->new($self->{value} + $other->{value}) }
}

package Heir { use parent -norequire, 'Plain' }

package Noisy {
    sub new     ($class, $name) { return bless [$name], $class }
    sub DESTROY ($self)         { return push @log, "gone $self->[0] from " . ((caller 2)[3] // 'the top') }
}

sub pair  ($first, $rest) { return [ $first, $rest ] }
sub inner ($outer)        { return $outer->[1] }

sub collected ($count) {
    my @items;
    push @items, $_, "$_" for 1 .. $count;
    return \@items;
}

sub twice ($object) {
    my @both = ($object, $object);
    undef $object;
    return scalar @both;
}

sub show ($name, @values) { return say "$name: @values | ", join '; ', splice @log }

my $total = Plain->new(0);
for my $round (1 .. 1500) {
    $total = $total->plus(Heir->new($round));
    ## no critic (ProhibitNoWarnings, RequireArgUnpacking)
    no warnings 'once';
    *Plain::DESTROY = sub { push @log, $_[0]{value} } if $round == 1497;
}
show 'a class gains a destructor', $total->{value};

my $sum = 0;
for my $round (1 .. 1500) {
    my $held = pair($round, $round % 500 ? [$round] : Noisy->new($round));
    $sum += inner(pair(0, $held))->[0];
    push @log, "after $round" if $round % 500 == 0;
}
show 'an object inside plain data', $sum;

$sum += twice($_ % 700 ? Plain->new($_) : Noisy->new($_)) for 1 .. 700;
@log = grep { /gone/x } @log;
show 'two references in one array', $sum;

my @kept;
for my $round (1 .. 1500) {
    my $items = collected($round % 4);
    push @kept, $items if $round > 1496;
}
show 'a returned array is not the next one', map { "(@$_)" } @kept;

my ($weak, $cleared) = (undef, 0);
for my $round (1 .. 1500) {
    my $row = [$round];
    $cleared++           if !defined $weak;
    weaken($weak = $row) if $round % 3 == 0;
}
show 'weak references', $cleared;

my ($list, @seen) = ([ 1 .. 3 ]);
for my $round (1 .. 1500) {
    for my $item (@$list) {
        $list = [ $round, $item, 0.5 ];
        push @seen, $item if $round == 1500;
    }
}
show 'a loop outlives the reference to its array', @seen;

my @queue = (1, 'two', [3]);
my @copy;
for my $round (1 .. 1500) {
    push @queue, shift @queue;
    @queue[ 0, 1 ] = @queue[ 1, 0 ] if $round % 7 == 0;
    @copy = @queue;
    pop @copy;
}
show 'ends, slices and copies', map { ref || $_ } @queue, @copy;

my $squares;
$squares = [ map { [ $_++, $_ ] } 1 .. 5 ] for 1 .. 1500;
show 'a map changes copies of its constants', map { "(@$_)" } @$squares;

my @terms = map { $_ % 1500 ? $_ : $_ / 7 } 1 .. 5000;
show 'a long sum that perl began', sum(map { 3 * $_ } @terms), sum(map { $_ == 9 ? '9.0' : $_ } @terms);
