# args: world={"scale":2,"shapes":[{"at":{"p":1,"q":2.5},"tags":[1,2]},{"at":{"p":-3,"q":0.5},"tags":[]}]} n=5
use v5.36;
use PerCUDA;

sub vector ($p, $q)     { return { p => $p, q => $q } }
sub minus  ($one, $two) { return vector($one->{p} - $two->{p}, $one->{q} - $two->{q}) }
sub size   ($v)         { return $v->{p} * $v->{p} + $v->{q} * $v->{q} }

sub nearest :Kernel ($world, $n) {
    my @found;
    for my $i (0 .. $n - 1) {    # <- parallel
        my ($here, $best, $way) = vector($i - 2, 1.5);
        for my $shape (@{ $world->{shapes} }) {
            my $offset = minus($shape->{at}, $here);
            ($best, $way) = ($shape, $offset) if !$best || size($offset) < size($way);
        }
        $way = $best->{at} if $i == 3;
        $found[$i] = $world->{scale} * $way->{p} + @{ $best->{tags} };
    }
    return @found;
}
