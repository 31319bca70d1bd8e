# Objects, callbacks, strings as bits, and what compiled code asks of perl. Each sub runs as it is and as a kernel.

## no critic (Modules::ProhibitMultiplePackages, RequireExtendedFormatting, ProhibitCaptureWithoutTest, ProhibitUniversalIsa, ProhibitMismatchedOperators)
use v5.36;
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;
use Testing qw(dies_like);

use Data::Dumper ();
use Digest::MD5  qw(md5_hex);
use List::Util   qw(sum0);
use Scalar::Util qw(blessed reftype);

use PerCUDA;

package Pair {
    sub new  ($class, @items) { return bless [@items], $class }
    sub first ($self)         { return $self->[0] }
}

package Money {
    use parent -norequire, 'Pair';
    use overload
      q{+}    => sub ($p, $q, $) { Money->new($p->[0] + (ref $q ? $q->[0] : $q)) },
      q{-}    => 'minus',
      q{<=>}  => sub ($p, $q, $is_swapped) { ($p->[0] <=> (ref $q ? $q->[0] : $q)) * ($is_swapped ? -1 : 1) },
      q{bool} => sub ($p, @) { $p->[0] != 0 },
      q{""}   => sub ($p, @) { "$p->[0] coins" };
    sub minus ($p, $q, $is_swapped) { return Money->new(($p->[0] - $q) * ($is_swapped ? -1 : 1)) }
}

sub kernel_of ($code) { return PerCUDA->new(source => $code) }

sub outcome ($call, $arguments) {
    my @given   = $arguments->();
    my @results = $call->(@given);
    my $dumper  = Data::Dumper->new([ \@results, \@given ])->Sortkeys(1)->Indent(0)->Useperl(1);
    return $dumper->Dump;
}

sub like_perl ($name, $code, $arguments = sub { () }) {

    my $got    = eval { outcome(sub (@given) { kernel_of($code)->run(@given) }, $arguments) } // $@;
    return is $got, outcome($code, $arguments), $name;
}

sub pairs () { return [ Pair->new(1, 2), Money->new(5), Money->new(0) ] }

like_perl 'arrays as objects', sub ($all) { $all->[0][1]++; return (map { $_->first, ref } @$all), Pair->new(7) }, \&pairs;
like_perl 'blessing an array again', sub ($all) { bless $all->[0], 'Money'; return }, \&pairs;
like_perl 'isa and can', sub ($all) {
    return map { [ $_->isa('Money') ? 1 : 0, $_ isa Pair ? 1 : 0, $_->can('minus') ? 1 : 0, blessed $_, reftype $_ ] } @$all;
}, \&pairs;
like_perl 'overloaded operators', sub ($all) {
    my $sum = $all->[1] + $all->[2] + 3;
    $sum += 1;
    return $sum, 10 - $sum, -$sum, "has $sum", $sum > 8 ? 1 : 0, 10 < $sum ? 1 : 0, $all->[2] ? 1 : 0;
}, \&pairs;

my $apply = kernel_of(sub ($function, @values) { return map { $function->($_) } @values });
for my $factor (2, 3) {
    is_deeply [ $apply->run(sub ($n) { $n * $factor }, 1, 2) ], [ $factor, 2 * $factor ], 'a closure of the caller';
}
my $calls = 0;
is_deeply [ $apply->run(sub { $calls += shift }, 1, 2), $calls ], [ 1, 3, 3 ], 'that assigns to its variables';
like_perl 'code references in data', sub ($table) { return map { $table->{$_}->(4) } sort keys %$table }, sub {
    my $inner = sub ($n) { $n + 1 };
    return { half => sub ($n) { $n / 2 }, next => sub ($n) { $inner->($n) } };
};
{
    my $copy = my $closure = sub { $calls };
    Scalar::Util::weaken($copy);
    $apply->run($closure, 1);
    undef $closure;
    is $copy, undef, 'a kernel does not keep one alive';
}

like_perl 'strings that count', sub (@texts) { $_++ for @texts; return @texts }, sub { qw(a Az zz a9 Zz99 007 9) };
like_perl 'ranges of them', sub ($first, $last) { return [ $first .. $last ], [ '08' .. '11' ], [ 'x' .. 'B' ] }, sub { qw(y ac) };
like_perl 'their bits', sub ($p, $q) { no feature 'bitwise'; return $p & $q, $p | $q, $p ^ $q, ~$q, $p & 1 x length $q }, sub { qw(abcd XY) };
like_perl 'whatever they are', sub ($p, $q) { $p |.= 1; return $p &. $q, $p |. $q, $p ^. $q, ~.$q }, sub { qw(abcd XY) };
like_perl 'but not of true and false', sub ($n) { no feature 'bitwise'; my @v = ('a', $n > 0, $n < 0); $v[1] & $v[2] }, sub { 1 };
like_perl 'vec', sub ($bits) {
    my $before = $bits;
    vec($bits, $_, 1) = 1 for 3, 70;
    vec($bits, 1, 16) += 300;
    return $before, $bits, vec($bits, 1, 4), vec $bits, 99, 8;
}, sub { 'ab' };

like_perl 'pack and unpack', sub ($n) { return unpack('n2 A2', pack 'N A*', $n, 'xyz'), hex('ff'), oct '0b11' }, sub { 70_000 };
like_perl 'a computed format', sub ($format) { return sprintf $format, 4, 2.5, 'a' }, sub { '%*.2f|%s' };
like_perl 'a sub that is written in C', sub ($text) { return md5_hex($text, 1) }, sub { 'abc' };
like_perl 'an object of one', sub ($text) { return Digest::MD5->new->add($text)->hexdigest }, sub { 'abc' };
like_perl 'matches', sub ($text, $pattern) {
    my @found = $text =~ /(\d+)-(x)?/;
    push @found, $1 if $text =~ /(B$pattern)/i;
    while ($text =~ /([a-z])(\d)/g) { push @found, "$2$1" }
    return (@found, $text =~ /\d/g, split /[-,]\s*/, $text);
}, sub { ('a12-b3, c4', qr/\d/) };
like_perl 'substitutions', sub ($text) {
    my $count = (my $doubled = $text) =~ s/(\d+)/2 * $1/ge;
    return ($count, $doubled, $text =~ s/[a-z]/<$&>/r, $text =~ s/q//);
}, sub { 'a12-b3' };

my $digest = Digest::MD5->new;
kernel_of(sub ($into) { my $n = 1; for (1 .. 70) { $into->add('a'); $n *= 2 } return $n })->run($digest);
is $digest->hexdigest, md5_hex('a' x 70), 'a call is made once, though the kernel starts again for a large number';
dies_like { kernel_of(sub ($n) { pack 'C', $n })->run(300) } q{Character in 'C' format wrapped}, 'a warning of perl is an error';
dies_like { kernel_of(sub ($template) { pack $template, 1 })->run('y') } q{Invalid type 'y'}, 'and so is its error';
dies_like { kernel_of(sub ($v) { md5_hex($v) })->run([]) } 'giving a reference to a function', 'it gets no references';

my $listing = kernel_of(
    sub ($given, $count) {
        my %made = map { ("key $_" => $_) } 1 .. $count;
        $given->{$_} = 1 for keys %made;
        my @orders = ([ keys %made ], [ keys %$given ]);
        delete $made{ $orders[0][0] };
        shift $orders[0]->@*;
        return \%made, @orders;
    }
);
for my $count (2, 9, 300) {
    my %given = (old => 1);
    my ($made, @orders) = $listing->run(\%given, $count);
    is_deeply [ [ keys %$made ], [ keys %given ] ], \@orders, "perl lists $count keys as the kernel did";
    $made->{$_} = 0 for 1 .. 50;
    is sum0(map { exists $made->{$_} } $orders[0]->@*, 1 .. 50), $count + 49, 'and finds them all';
}

sub presence ($array) { return join q{}, map { exists $array->[$_] ? 1 : 0 } keys @$array }
my ($stored, $sparse) = kernel_of(sub ($n) { my @sparse; $sparse[$n] = 1; return [ 1, undef, $n ], \@sparse })->run(2);
is presence($stored), '111', 'a stored undef exists';
is presence($sparse), '001', 'and a hole does not';

done_testing;
