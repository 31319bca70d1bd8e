package RandomTest::Nest::Arguments;

# Makes a nest's arguments from words like percudac's: `n=7`, `A:d=random:7x9:0.0..1.0`, and `Z=[]`.
# `B=A` passes an earlier argument again. The numbers are the same at each call.
use v5.36;

use List::Util qw(product);

use PerCUDA ();

sub array_for ($type, $description) {
    my ($extents, $low, $high) = $description =~ /\A random: (\w+) : (.+?) [.][.] (.+)/x or return [];
    my @shape    = split /x/x, $extents;
    my $is_whole = $low !~ /[.]/x;
    my @numbers  = map { $low + ($is_whole ? int rand $high - $low + 1 : rand $high - $low) } 1 .. product @shape;
    my $array    = PerCUDA::array(\@numbers, type => $type // ($is_whole ? 'q' : 'd'), shape => \@shape);
    return $type ? $array : $array->to_perl;
}

sub made (@words) {
    srand 1;
    my (%made, @values);
    for my $word (@words) {
        my ($name, $type, $value) = $word =~ /\A (\w+) (?: : (\w) )? = (.*)/x;
        push @values, $made{$name} = $made{$value} // ($value =~ /\A [-\d]/x ? 0 + $value : array_for($type, $value));
    }
    return @values;
}

1;
