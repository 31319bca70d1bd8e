package RandomTest::Nest::Mutations;

# Small changes to an outline. Many make a reordering wrong that was right, and some make the nest fail.
use v5.36;

use Exporter   qw(import);
use List::Util qw(any);

use RandomTest::Nest::Growth  qw(affine_test statement_among);
use RandomTest::Nest::Outline qw(%ARRAYS $ELEMENT chance pick places_in);

our @EXPORT_OK = qw(mutate);

sub innermost ($place) { return $place->{counters}[-1] // 'm' }

# $change gets the name and the subscripts of one element in the statement, and gives the new ones.
sub change_element ($place, $change) {
    my $text   = \$place->{step}{text};
    my $chosen = int rand +(() = $$text =~ /\[/gx);
    $$text =~ s{$ELEMENT}{
        my ($array, @subscripts) = ($1, split /,[ ]/x, $2);
        ($array, @subscripts) = $change->($array, @subscripts) if !$chosen--;
        "$array\[" . join(', ', @subscripts) . ']';
    }gex;
    return;
}

sub shift_subscript ($place, $outline) {
    my $offset = pick(' + 1', ' - 1', ' + 1', ' - 1', ' + 2', ' - w');
    change_element($place, sub ($array, @subscripts) { $subscripts[ rand @subscripts ] .= $offset; ($array, @subscripts) });
    return if chance(0.2);

    # Keep it within the array, as far as that is easy.
    for my $loop (grep { $_->{counter} } map { $_->{step} } places_in($outline)) {
        $offset =~ /-/x ? $loop->{low} =~ s/\A 0 \z/1/x : $loop->{high} =~ s/\b ([nm]) [ ] - [ ] 1 \b/$1 - 2/x;
    }
    return;
}

sub transpose ($place, @) {
    return change_element($place, sub ($array, @subscripts) { ($array, reverse @subscripts) });
}

sub replace_subscript ($place, @) {
    my $subscript = pick($place->{counters}->@*, 0, -1, 'n - 1', 'n - 1 - ' . innermost($place));
    return change_element($place, sub ($array, @subscripts) { $subscripts[ rand @subscripts ] = $subscript; ($array, @subscripts) });
}

sub like_arrays ($array) {
    my ($rank, $is_whole) = $ARRAYS{$array}->@{qw(rank is_whole)};
    return grep { $ARRAYS{$_}{rank} == $rank && !$ARRAYS{$_}{is_whole} == !$is_whole && !$ARRAYS{$_}{is_table} } sort keys %ARRAYS;
}

sub replace_array ($place, @) {
    return change_element($place, sub ($array, @subscripts) { (pick(like_arrays($array)), @subscripts) });
}

sub replace_operator ($place, @) {
    my $operator = pick(q{=}, q{+=}, q{-=});
    return $place->{step}{text} =~ s/\] [ ] [-+*\/]? = [ ]/] $operator /x;
}

sub divide ($place, @) {
    my $counter = innermost($place);
    my $divisor = pick("p[$counter]", "($counter - " . pick(1, 33, 65, 200) . ')', "($counter + 1)", "(n - $counter - 1)", 'w');
    return $place->{step}{text} =~ s{= [ ] (.*)}{= ($1) / $divisor}x;
}

# The kernel has a scalar of the same name, which it returns.
sub widen_scope ($place, $outline) {
    my $declaration = pick(grep { ($_->{text} // q{}) =~ /\A my [ ]/x } map { $_->{step} } places_in($outline)) or return;
    return $declaration->{text} =~ s/\A my [ ]//x;
}

sub guard ($place, @) {
    return $place->{body}[ $place->{index} ] = { test => affine_test($place->{counters}->@*), body => [ $place->{step} ] };
}

sub insert_statement ($place, @) {
    return splice $place->{body}->@*, $place->{index} + pick(0, 1), 0, statement_among($place->{counters}->@*);
}

sub move_first ($place, @) { return unshift $place->{body}->@*, splice $place->{body}->@*, $place->{index}, 1 }

sub skip_iterations ($place, @) {
    my $loop = $place->{step};
    my $test = affine_test($place->{counters}->@*, ($loop->{counter}) x 2);
    return splice $loop->{body}->@*, int rand $loop->{body}->@*, 0, { text => pick('next if ', 'next unless ') . $test };
}

sub turn_round ($place, @) { return $place->{step}{goes_down} = !$place->{step}{goes_down} }
sub stride     ($place, @) { return $place->{step}{stride}    = pick(2, 2, 3, 32) }
sub move_bound ($place, @) { return $place->{step}{ pick(qw(low high)) } .= pick(' + 1', ' - 1') }

sub narrow_to_band ($place, @) {
    my ($loop, $centre) = ($place->{step}, pick($place->{counters}->@*) // 'm');
    $loop->{low}  = "max($loop->{low}, $centre - w)"  if chance(0.7);
    $loop->{high} = "min($loop->{high}, $centre + w)" if chance(0.7);
    return;
}

sub interchange ($place, @) {
    my $outer = $place->{step};
    my ($inner, @others) = $outer->{body}->@*;
    return if @others || !$inner->{counter} || any { /\b $outer->{counter} \b/x } $inner->@{qw(low high)};
    my @header = qw(counter low high stride goes_down);
    ($outer->@{@header}, $inner->@{@header}) = ($inner->@{@header}, $outer->@{@header});
    return;
}

sub repeat ($place, @) {
    return $place->{body}[ $place->{index} ] = { counter => 'again', low => 1, high => 2, body => [ $place->{step} ] };
}

# By the key that a step must have.
my %MUTATIONS = (
    text => [
        (\&shift_subscript) x 3, \&transpose, \&replace_subscript, \&replace_array, \&replace_operator,
        \&divide, \&widen_scope, \&guard, \&insert_statement, \&move_first,
    ],
    counter => [
        (\&turn_round, \&interchange) x 2, \&skip_iterations, \&stride, \&move_bound, \&narrow_to_band,
        \&guard, \&insert_statement, \&repeat,
    ],
);

sub mutate ($outline) {
    my $key = pick(sort keys %MUTATIONS);
    pick($MUTATIONS{$key}->@*)->(pick(grep { $_->{step}{$key} } places_in($outline)), $outline);
    return;
}

1;
