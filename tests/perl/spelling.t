# Strings that look like numbers, and perl's variables for printing. Only the module shows these as perl has them.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like);

use List::Util qw(max);
use PerCUDA;

sub largest :Kernel ($v) { return max @$v }
is largest([qw(1.50 007 -3)]), '007', 'a string comes back as it is spelt';

sub doubled_first :Kernel ($v) { $v->[0] *= 2; return }
doubled_first(my $fields = [qw(1.0e-30 1.50 +3)]);
is "@$fields", '2e-30 1.50 +3', 'and so does the rest of an array that is changed';

sub as_numbers :Kernel ($v) { $_ += 0 for @$v; return }
as_numbers($fields);
is "@$fields", '2e-30 1.5 3', 'a number that is stored replaces an equal string';

sub repeated :Kernel ($text, $n) {
    return map { $text } 1 .. $n;
}
{
    local $ENV{PERCUDA_ALWAYS_PARALLEL} = 1;
    is join(q{ }, repeated('1.50', 3)), '1.50 1.50 1.50', 'also from a loop that could be parallel';
}

sub both :Kernel ($v) { return ($v, $v * 1) }
is_deeply [ both('0.12345678901234567') ], [ '0.12345678901234567', 0.12345678901234567 ],
  'a string that is kept is still its number, however many digits it has';

sub truths :Kernel(size => 'v') ($v, $out) { $out->[$x] = $v->[$x] ? $v->[$x] + 1 : -1 }
is "@{ truths([ '0.0', '0', 0.25, '1.50' ], []) }", '1 -1 1.25 2.5', 'a zero that is not "0" is true';
dies_like { truths($_, $_) for ['0.0'] } 'holds a string such as "0.0"', 'which an array that a grid writes cannot keep';

sub report :Kernel ($v, $none) { print 1, @$v, @$none, "<@$v>"; say 2, 3; printf '%d', 4 }

sub printed ($code) {
    open my $handle, '>', \my $text or die "cannot print to a string: $!\n";
    my $selected = select $handle;    ## no critic (ProhibitOneArgSelect)
    $code->();
    select $selected;                 ## no critic (ProhibitOneArgSelect)
    close $handle;
    return $text;
}
is printed(sub { report([ 5, 6 ], []) }), "156<5 6>23\n4", 'printing';
is printed(sub { local ($,, $\, $") = qw(- ! :); report([ 5, 6 ], []) }), "1-5-6-<5:6>!2-3\n4",
  'follows the separators of the call';

done_testing;
