# What a marked sub must do as perl does, though no kernel file can show it.
use v5.36;

use PerCUDA;
use Test::More;

delete local $ENV{PERCUDA_FALLBACK};

sub doubled :Kernel(fallback => 0) ($v) {
    my @twice = map { $_ * 2 } @$v;
    return @twice  if wantarray;
    return \@twice if defined wantarray;
    @$v = @twice;
    return;
}
my @numbers = (1, 2);
is_deeply [ doubled(\@numbers) ],     [ 2, 4 ], 'list context';
is_deeply scalar doubled(\@numbers), [ 2, 4 ], 'scalar context';
doubled(\@numbers);
is_deeply \@numbers, [ 2, 4 ], 'void context';

sub note_context ($v) { return $v->[0] = defined wantarray ? 'value' : 'void' }
sub last_call :Kernel(fallback => 0) ($v) { return note_context($v) }
last_call(\@numbers);
is $numbers[0], 'void', 'which reaches a helper that is called last';

sub is_zero :Kernel(fallback => 0) ($n) { return $n >= 0 ? $n == 0 : undef }
is is_zero(1), q{}, 'false beside undef is empty';

sub truth_and_value :Kernel(fallback => 0) ($n) { return $n ? 1 : 0, $n + 1 }
is_deeply [ truth_and_value('0 but true') ], [ 1, 1 ], '"0 but true" is both';

sub on_text :Kernel ($which, $text) {
    no warnings;    ## no critic (ProhibitNoWarnings)
    no feature 'bitwise';
    return $which == 0 ? -$text : $which == 1 ? ++$text : $text ^ q{  };
}
is_deeply [ map { on_text($_, 'az') } 0 .. 2 ], [qw(-az ba AZ)], 'operators that work on text';

sub common_bits :Kernel ($p, $q) {
    no feature 'bitwise';
    return $p & $q;
}
is_deeply [ common_bits('0110', '0011'), common_bits('0110', 11) ], [ '0010', 10 ], 'bits of two strings of digits';

sub count_keys :Kernel ($n) {
    my @subs = (sub { $n });
    return scalar keys $subs[0]->%*;
}
like eval { count_keys(1) } // $@, qr/\A Not [ ] a [ ] HASH [ ] reference/x, 'a closure is no hash';

sub next_and_range :Kernel ($p, $q) { return $p .. $q, ++$p }
is_deeply [ next_and_range('08', '10') ], [qw(08 09 10 09)], 'leading zeros stay';

sub bump_first ($arguments) { return $arguments->[0]++ }
sub bump_callers :Kernel    { return bump_first(\@_) }    ## no critic (RequireArgUnpacking)
bump_callers(my $mine = 1);
is $mine, 2, 'a reference to @_ reaches the caller';

sub first_of :lvalue ($v) { return $v->[0] }
sub through_lvalue :Kernel ($v) { $_++ for first_of($v); return $v->[0] }
is through_lvalue([1]), 2, 'an lvalue sub gives the very element';

sub is_code :Kernel ($n) {
    my $found = !eval { die "$n\n" } && $@ == $n;
    return eval { $found };
}
ok is_code(404), 'a caught message is a number';

sub survives :Kernel () {
    return eval { die "inner\n" } // 1;
}
{
    my @deaths;
    local $SIG{__DIE__} = sub ($error) { push @deaths, $error };
    survives();
    is scalar(grep { $_ eq "inner\n" } @deaths), 1, 'a handler sees an error that the kernel catches';
}

sub propagated :Kernel () {
    eval {
        eval { die "first\n" } or die;    ## no critic (RequireCarping)
    } or return $@;
    return;
}
like propagated(), qr/\A first \n \t [.]{3} propagated/x, 'a bare die throws $@ again';

sub scrambled :Kernel(size => 'v') ($v) { $v->[$x] = $v->[$x] * 4_000_000_007 * 4_000_000_009 % 1000; return }
my $large = PerCUDA::array([ (1) x 20_000, 5 ], type => 'q');
scrambled($large);
is_deeply [ $large->to_perl->@[ 0, -1 ] ], [ map { $_ * 4_000_000_007 * 4_000_000_009 % 1000 } 1, 5 ],
  'a first call that changes a large typed array can start over';

sub shown (@values) {
    no warnings 'experimental::builtin';    ## no critic (ProhibitNoWarnings)
    return join q{ }, map { ref $_ ? '[' . shown(@$_) . ']' : builtin::is_bool($_) ? ($_ ? 'true' : 'false') : $_ // 'undef' } @values;
}

sub truths :Kernel(fallback => 0) ($v) {
    my @is_large = map { $_ > 1 } @$v;
    my %seen     = ($is_large[-1] => 1);
    $v->[0] = $is_large[-1];
    return $v->[1] == 2, !0, \@is_large, $is_large[-1] + 0, -$is_large[-1], "$is_large[-1]", keys %seen;
}
my @sizes = (1, 2);
is shown(truths(\@sizes), \@sizes), 'true true [false true] 1 -1 1 1 [true 2]', 'true is a boolean until it is computed with';

sub counted_down :Kernel(fallback => 0) ($n) { $n-- while $n }    ## no critic (RequireFinalReturn)

sub search ($v, $wanted) {    ## no critic (RequireFinalReturn)
    for (@$v) { last if $_ == $wanted }
}
sub searches :Kernel(fallback => 0) ($v) { return [ search($v, 2) ], [ search($v, 9) ], scalar search($v, 2) }
is shown(counted_down(3), searches([ 1, 2 ])), '0 [] [false] undef', 'a loop has the value of its final test, and none after last';

done_testing;
