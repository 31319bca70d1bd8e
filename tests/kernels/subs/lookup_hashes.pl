# args: word="cab" weights={"a":1,"b":2.5,"c":-4}
# Hashes are read with computed keys: text, integers and fractions, which are keys as perl prints them.
use v5.36;
use PerCUDA;

my %square = map { $_ => $_ * $_ } -2 .. 3, 0.5;
use constant NAMES => { 1 => 'one', 2 => 'two' };

sub look_up :Kernel ($word, $weights) {
    my %is_vowel = (a => 1, e => 1);
    my @letters  = split //, $word;
    return (
        [ @$weights{@letters} ],
        [ map { $is_vowel{$_} // 0 } @letters ],
        [ map { $square{ $_ / 2 } } -4 .. 2 ],
        [ sort keys %$weights ],
        [ sort { $a <=> $b } values %square ],
        exists $square{'02'}, NAMES->{ length($word) - 1 },
    );
}
