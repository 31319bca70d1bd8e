package RandomTest::Nest::Growth;

# Grows the outline of a nest from nothing. Its subscripts are within 0 .. n - 1, and mostly follow the inner counters,
# since a nest whose subscripts are all random can seldom be reordered.
#
# A scope is a hash. `axes` has a list for each loop: its counter, and then other subscripts that the counter makes safe.
# `scalars` has the names of the numbers in reach.
use v5.36;

use Exporter   qw(import);
use List::Util qw(shuffle);

use RandomTest::Nest::Outline qw(%ARRAYS chance pick);

our @EXPORT_OK = qw(affine_test grown_outline statement_among);

my @COUNTERS = qw(i j k l);

# The bounds of a loop on $own, and its safe subscripts.
sub range_for ($own, @outer) {
    my $size   = pick(qw(n n m));
    my @ranges = (
        ([ 0, "$size - 1" ]) x 4,
        [ 0, "$size - 1", "n - 1 - $own" ],
        ([ 1, "$size - 2", "$own - 1", "$own + 1" ]) x 3,
        [ 1, "$size - 1", "$own - 1" ],
        [ 2, "$size - 3", "$own - 2", "$own - 1", "$own + 2" ],
        [ 0, "int($size / 2) - 1", "2 * $own", "2 * $own + 1" ],
    );
    return pick(@ranges) if !@outer;

    my ($near, $far) = (pick(@outer), pick(@outer));
    my $band = [ "max(0, $near - w)", "min($near + w, n - 1)" ];
    return pick($band, [ 0, "min(2, n - 1 - $near)", "$near + $own" ]) if @outer > 2;
    return pick(
        @ranges, $band,
        [ 0,           "$near - 1", "$own + 1", "$near - $own" ],
        [ 0,           $near ],
        [ $near,       "$size - 1" ],
        [ "$near + 1", "$size - 1", "$own - 1" ],
        [ "$near + 1", "$far - 1" ],
        [ 0,           "n - 1 - $near", "$near + $own" ],
    );
}

sub element ($scope, $array, $may_stray) {
    my @axes = $scope->{axes}->@*;
    @axes = shuffle @axes if chance($may_stray ? 0.5 : 0.3);
    @axes = (([0]) x 3, @axes) if !@axes;
    unshift @axes, pick(@axes) while @axes < $ARRAYS{$array}{rank};
    my @subscripts = map { chance($may_stray ? 0.5 : 0.1) ? pick(@$_) : $_->[0] } @axes[ -$ARRAYS{$array}{rank} .. -1 ];
    return "$array\[" . join(', ', @subscripts) . ']';
}

sub counters_of ($scope) {
    return map { $_->[0] } $scope->{axes}->@*;
}

sub whole ($scope) {
    return chance(0.8) ? element($scope, pick(qw(P Q Q p q)), 1) : pick(counters_of($scope), 1, 3);
}

sub number ($scope) {
    return pick($scope->{scalars}->@*) if chance(0.2);
    return chance(0.1) ? whole($scope) : element($scope, pick(qw(A A B B C u v)), 1);
}

# Most keep their operands' magnitude, since Inf and overflow would hide a wrong order.
sub whole_value ($scope) {
    my ($one, $other) = map { whole($scope) } 1, 2;
    return pick("max($one, $other - 1)", "min($one + 1, $other)", "($one + 3 * $other) % 97", "$one == $other ? 2 : $one", $one);
}

sub value ($scope) {
    my ($one, $other) = map { number($scope) } 1, 2;
    return pick(("alpha * $one * $other", "0.5 * ($one + $other)") x 2,
        "$one - 0.25 * $other", "$one / (2 + abs($other))", "max($one, $other)", "$one > $other ? $one : 0.5", $one, 0);
}

sub affine_test (@counters) {
    my ($one, $other) = map { pick(@counters ? @counters : 'n') } 1, 2;
    return pick(
        "$one > 0", "$one < m", "$one <= $other", "$one != $other", "$one == $other", "$one + $other < n", "$one % 2 == 0",
        "($one + $other) % 2", "abs($one - $other) <= w", "$one > 1 && $other < n - 2", "$one == 0 || $other > 31", 'm > 2'
    );
}

sub statement ($scope) {
    my $roll = rand;
    return { text => element($scope, pick(qw(P P p)), 0) . ' = ' . whole_value($scope) } if $roll < 0.12;
    return { text => pick('total += ', 'total = ', 'carry = ', 'carry = 0.5 * carry + ') . number($scope) } if $roll < 0.17;
    return { text => pick('count += ' . whole($scope), 'best = max(best, ' . whole($scope) . ')') } if $roll < 0.2;

    my $array = $scope->{axes}->@* > 1 ? pick(qw(A C C C u)) : pick(qw(u v C));
    return { text => element($scope, $array, 0) . pick(' = ', ' += ', ' += ', ' -= ') . value($scope) };
}

sub statement_among (@counters) {
    return statement({ axes => [ map { [$_] } grep { $_ ne 't' } @counters ], scalars => ['alpha'] });
}

sub loop ($scope, $inside) {
    my $counter = $COUNTERS[ $scope->{axes}->@* ];
    my ($low, $high, @safe) = range_for($counter, counters_of($scope))->@*;
    my $inner = { %$scope, axes => [ $scope->{axes}->@*, [ $counter, @safe ] ] };
    return { counter => $counter, low => $low, high => $high, goes_down => chance(0.15), body => [ $inside->($inner) ] };
}

# A scalar that the inner loops add to, or carry from one iteration to the next.
sub accumulation ($scope, $depth) {
    my $name   = 'sum' . $scope->{axes}->@*;
    my $inner  = { %$scope, scalars => [ $scope->{scalars}->@*, $name ] };
    my $update = sub ($innermost) {
        my $text = pick("$name += ", "$name += ", "$name -= ", "$name = 0.5 * $name + ", "$name = ") . value($innermost);
        return { text => $text }, chance(0.3) ? body({ %$innermost, scalars => $inner->{scalars} }, $depth - 1) : ();
    };
    return { text => "my $name = " . pick(0, number($scope)) }, loop($scope, $update),
      { text => element($scope, $scope->{axes}->@* > 1 ? 'C' : 'v', 0) . " = $name" };
}

# One loop fills a scratch array, and the next reads it.
sub through_scratch ($scope) {
    my $filling = loop($scope, sub ($inner) { { text => 'r[' . (counters_of($inner))[-1] . '] = ' . value($inner) } });
    my $inner   = { %$scope, axes => [ $scope->{axes}->@*, [ $filling->{counter} ] ] };
    my $reading = { text => element($inner, pick(qw(A C)), 0) . " += alpha * r[$filling->{counter}]" };
    return $filling, { %$filling, body => [$reading] };
}

sub body ($scope, $depth) {
    return map { statement($scope) } 1 .. pick(1, 1, 2, 3) if $depth < 1;
    my $roll = $scope->{axes}->@* ? rand : 1;
    return accumulation($scope, $depth) if $roll < 0.25;
    return through_scratch($scope)      if $roll < 0.32;

    my @loops  = map { loop($scope, sub ($inner) { body($inner, $depth - 1) }) } 1 .. pick(1, 1, 1, 2);
    my $beside = sub { $scope->{axes}->@* && chance(0.2) ? statement($scope) : () };
    return $beside->(), @loops, $beside->();
}

sub grown_outline () {
    my $depth = pick(2, 2, 3, 3, 3, 4);
    my $scope = { axes => [], scalars => [ 'alpha', 'alpha', chance(0.2) ? 'carry' : () ] };
    return [ body($scope, $depth) ] if chance(0.75);
    return [ { counter => 't', low => 1, high => 'steps', body => [ body($scope, $depth - 1) ] } ];
}

1;
