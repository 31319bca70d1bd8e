# Suggests corrections for misspelt words, by edit distance to a dictionary.
use strict; use warnings;
use List::Util 'min';
srand 11;
my @syllables = qw(ba con de fi gra hu in jo ka lem mo nu or pre qui ro sta tu ver wo);
my $text = join "\n", map { join '', map { $syllables[ rand @syllables ] } 1 .. 2 + rand 3 } 1 .. 1500;
my %known = map { lc($_) => 1 } $text =~ /(\w+)/g;
sub distance {
    my ($s, $t) = @_;
    my @previous = (0 .. length $t);
    for my $i (1 .. length $s) {
        my @current = ($i);
        for my $j (1 .. length $t) {
            my $cost = substr($s, $i - 1, 1) eq substr($t, $j - 1, 1) ? 0 : 1;
            $current[$j] = min($previous[$j] + 1, $current[ $j - 1 ] + 1, $previous[ $j - 1 ] + $cost);
        }
        @previous = @current;
    }
    return $previous[-1];
}
my @words = sort keys %known;
for my $n (1 .. 40) {
    (my $typo = $words[ $n * 31 ]) =~ s/[aeiou]/y/;
    my ($best, $least) = ('', 99);
    for my $word (@words) {
        my $d = distance($typo, $word);
        ($best, $least) = ($word, $d) if $d < $least;
    }
    print "$typo -> $best ($least)\n";
}
