# args: count=100
# How often each word and each pair of words comes in a made-up text: a hash with string keys, and a sort by count.
use v5.36;
use PerCUDA;

sub word_counts :Kernel ($count) {
    my @syllables = qw(an be co di el fa go hu in jo ka le mi no or pa);
    my ($state, $previous, %words, %pairs) = (1, q{});
    for (1 .. $count) {
        $state = $state * 48_271 % 2_147_483_647;
        my $word = join q{}, map { $syllables[ ($state >> 4 * $_) & 15 ] } 0 .. $state % 3;
        $words{$word}++;
        $pairs{"$previous $word"}++;
        $previous = $word;
    }
    my ($commonest) = sort { $words{$b} <=> $words{$a} || $a cmp $b } keys %words;
    return $words{$commonest} + keys %pairs;
}
