package RandomTest::Nest::Arguments;

# Makes a nest's arguments from words like percudac's: `n=7`, `A:d=random:7x9:0.0..1.0:2`, and `Z=[]`.
# The last number is how many elements of a Perl array are undef. `B=A` passes an earlier argument again.
# The numbers are the same at each call.
use v5.36;

use List::Util qw(product);

use PerCUDA ();

sub make_gap ($list) {
    return if !@$list;
    my $item = \$list->[ rand @$list ];
    return ref $$item ? make_gap($$item) : undef $$item;
}

sub array_for ($type, $description) {
    my ($extents, $low, $high, $gaps) = $description =~ /\A random: (\w+) : (.+?) [.][.] (.+) : (\d)/x or return [];
    my @shape    = split /x/x, $extents;
    my $is_whole = $low !~ /[.]/x;
    my @numbers  = map { $low + ($is_whole ? int rand $high - $low + 1 : rand $high - $low) } 1 .. product @shape;
    my $array    = PerCUDA::array(\@numbers, type => $type // ($is_whole ? 'q' : 'd'), shape => \@shape);
    return $array if $type;
    my $nested = $array->to_perl;
    make_gap($nested) for 1 .. $gaps;
    return $nested;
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
