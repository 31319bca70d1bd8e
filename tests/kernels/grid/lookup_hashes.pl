# args: p="GATN" q="GCTA" bonus={"0":0.5,"3":-1} out=[]
# Each cell reads outer hashes, nested or not, and a hash parameter, by text and by number.
use v5.36;
use PerCUDA;

my %WEIGHT = (A => 2, C => 3, G => 3, T => 2);
my %SCORE  = (A => { A => 5, G => 1 }, C => { C => 5, T => 1 }, G => { G => 5, A => 1 }, T => { T => 5, C => 1 }, N => {});

sub scores :Kernel(size => [4, 4]) ($p, $q, $bonus, $out) {
    my ($from, $to) = (substr($p, $x, 1), substr($q, $y, 1));
    my $weight = exists $WEIGHT{$from} ? $WEIGHT{$from} : $WEIGHT{A} / 4;
    $out->[$x][$y] = $weight * ($SCORE{$from}{$to} // -2) + ($bonus->{ $x - $y } || 0);
}
