# Data that is long enough for all cores to pack it, and to make the results.

use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use List::Util   qw(sum);
use Scalar::Util qw(weaken);
use Test::More;

BEGIN { $ENV{PERCUDA_ALWAYS_PARALLEL} = 1 }    ## no critic (RequireLocalizedPunctuationVars)
use PerCUDA;

sub row_totals :Kernel(fallback => 0) ($rows) {
    my @totals;
    for my $row (@$rows) {
        my $total = 0;
        $total += $_ for @$row;
        push @totals, $total;
    }
    return \@totals;
}

my %rows = (
    'a rectangle'              => [ map { [ $_, 1, 2 ] } 1 .. 9000 ],
    'ragged rows'              => [ map { [ 1 .. $_ % 5 ] } 1 .. 9000 ],
    'a fraction in a late row' => [ map { [ $_, $_ == 8500 ? 0.5 : 1 ] } 1 .. 9000 ],
    'a string in a late row'   => [ map { [ $_, $_ == 8500 ? '7' : 1 ] } 1 .. 9000 ],
);
for my $kind (sort keys %rows) {
    is "@{ row_totals($rows{$kind}) }", join(q{ }, map { sum 0, @$_ } @{ $rows{$kind} }), $kind;
}
my $last_row = $rows{'a rectangle'}[-1];
weaken $last_row;
delete $rows{'a rectangle'};
is $last_row, undef, 'no row is kept alive';

sub places_of :Kernel(fallback => 0) ($rows, $place) {
    my ($wanted, $total) = ($rows->[$place], 0);
    for my $i (0 .. $#$rows) { $total += $i + @{ $rows->[$i] } if $rows->[$i] == $wanted }
    return ($total, $wanted);
}
my ($total, $found) = places_of($rows{'ragged rows'}, 5002);
is $total, 5005,                       'a row that is reached in two ways is one row';
is $found, $rows{'ragged rows'}[5002], 'and comes back as itself';

sub table :Kernel(fallback => 0) ($size) {
    my @table;
    for my $i (1 .. $size) {
        push @table, [ map { $i * $_ / 4 } 1 .. $size ];
    }
    return \@table;
}
sub row_text ($i) { return join q{ }, map { $i * $_ / 4 } 1 .. 300 }
my $expected = join q{;}, map { row_text($_) } 1 .. 300;
for my $memory ('new memory', 'the scalars that the first call has left') {
    my $table = table(300);
    is join(q{;}, map { "@$_" } @$table), $expected, "a large result, in $memory";
    $table->[-1][-1] .= 'th';
    push @{ $table->[0] }, 1;
    is "$table->[-1][-1] $#{ $table->[0] }", '22500th 300', 'which is ordinary Perl data';
}

my @values = map { $_ + 0.5 } 1 .. 20_000;
$values[15_000] = 3;
my @halves = map { $_ / 2 } @values;
sub halve :Kernel(fallback => 0) ($values) { $_ /= 2 for @$values; return }
halve(\@values);
is "@values", "@halves", 'a long array is changed in place';

sub count_words :Kernel(fallback => 0) ($words) {
    my %count;
    $count{$_}++ for @$words;
    return \%count;
}
for my $odd_one ('word', '12', '1.5x', q{}, 'a', "caf\xe9", 7) {
    my @words = ((qw(to be or not)) x 3000, $odd_one);
    is_deeply count_words(\@words), { (map { $_ => 3000 } qw(to be or not)), $odd_one => 1 }, 'many strings';
}

my @people = map { +{ age => $_, name => 'x' x ($_ % 3) } } 1 .. 3000;

sub name_lengths :Kernel(fallback => 0) ($people) {
    my $sum = 0;
    $sum += $_->{age} + length $_->{name} for @$people;
    return $sum;
}
is name_lengths(\@people), 3000 * 3001 / 2 + 3000, 'records of numbers and strings';

done_testing;
