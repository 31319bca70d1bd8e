# args: count=100
# Groups made-up words by their sorted letters: `split`, `sort`, `join`, and a hash of arrays.
use v5.36;
use List::Util qw(max);
use PerCUDA;

sub anagrams :Kernel ($count) {
    my ($state, %groups) = (1);
    for (1 .. $count) {
        my $word = q{};
        $word .= chr 97 + ($state = $state * 48_271 % 2_147_483_647) % 12 for 1 .. 7;
        push $groups{ join q{}, sort split //, $word }->@*, $word;
    }
    return keys(%groups) + max map { scalar @$_ } values %groups;
}
